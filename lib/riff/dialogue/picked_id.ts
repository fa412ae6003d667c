import { InputError } from "../../errors.ts";
import { didYouMean } from "../../text/did_you_mean.ts";
import { counted, listed } from "../../text/phrases.ts";
import { idKey } from "../merge/order.ts";
import { cardsOf, findIdea, type Riff, roundsOf } from "../riff.ts";

/** The id that a person means by an id, by a card's number in the last round, or by an id's end. */
export function pickedId(word: string, riff: Riff): string {
  const refusal = (why: string): InputError => new InputError(`Cannot pick "${word}": ${why}`);
  const exact = findIdea(riff, word);
  if (exact) return exact.id;

  const cards = cardsOf(roundsOf(riff).at(-1)!).map(({ id }) => id);
  if (/^[1-9]\d*$/.test(word)) {
    const card = cards[Number(word) - 1];
    if (card) return card;
    throw refusal(`the last round has ${counted(cards.length, "card")}.`);
  }
  const all = roundsOf(riff).flatMap(({ ideas }) => ideas.map(({ id }) => id));
  const ending = all.filter((id) => idKey(id).endsWith(idKey(word)));
  if (ending.length === 1) return ending[0]!;
  if (ending.length > 1) throw refusal(`it could be ${listed(ending)}. Give more of the id.`);
  throw refusal(
    `no idea has that id.${didYouMean(word, all)} The last round has: ${
      cards.join(", ") || "none"
    }`,
  );
}
