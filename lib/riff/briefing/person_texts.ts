// The person's own words, which every later prompt holds whole.
import { counted, listed } from "../../text/phrases.ts";
import type { Riff, RiffTurn } from "../riff.ts";

const MOST_CHARACTERS = 50_000;

/** Something that the person wrote. `lead` introduces it to a model. */
export interface PersonText {
  turn: number;
  lead: string;
  text: string;
}

/** All that the person has written, but for the present theme, which heads every prompt. */
export function personTextsOf({ theme, turns }: Riff): PersonText[] {
  const themes = new Set([theme]);
  return turns.flatMap((turn, index) => {
    const isNewTheme = turn.type === "round" && !themes.has(turn.theme) && themes.add(turn.theme);
    const said = isNewTheme
      ? { lead: "The person's theme was:", text: turn.theme }
      : personTextIn(turn);
    return said ? { turn: index + 1, ...said } : [];
  });
}

/** The person's reply in a turn, or their reason for rejecting a round. */
export function personTextIn(turn: RiffTurn): Omit<PersonText, "turn"> | undefined {
  if (turn.type === "talk" && turn.said) return { lead: "The person said:", text: turn.said };
  if (turn.type === "reject" && turn.reason) {
    return {
      lead: "The person rejected every idea in the last round, because:",
      text: turn.reason,
    };
  }
}

/** The sayings that fit. The longest go first: a pasted log then costs no short rule its place. */
export function withinLimit(personTexts: PersonText[]): Set<PersonText> {
  let room = MOST_CHARACTERS;
  const shortestFirst = personTexts.toSorted((a, b) =>
    a.text.length - b.text.length || b.turn - a.turn
  );
  return new Set(shortestFirst.filter(({ text }) => (room -= text.length) >= 0));
}

/** What to tell the person, if the next prompt cannot hold all their words. */
export function limitWarning(riff: Riff): string | undefined {
  const personTexts = personTextsOf(riff);
  const whole = withinLimit(personTexts);
  const turns = personTexts.filter((it) => !whole.has(it)).map(({ turn }) => String(turn));
  if (turns.length === 0) return undefined;
  return `Prompts hold ${counted(MOST_CHARACTERS, "character")} of your words, so what you said ` +
    `in ${turns.length > 1 ? "turns" : "turn"} ${
      listed(turns, 40)
    } is now cut short or left out. ` +
    "Give long text with --context, which is always whole.";
}
