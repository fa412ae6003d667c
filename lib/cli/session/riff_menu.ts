import type { Move } from "../../riff/dialogue/moves.ts";
import { cardsOf, type Riff, roundsOf } from "../../riff/riff.ts";
import { MODES, type RoundMode } from "../../riff/terms.ts";
import { askMany, askOne, askText } from "../terminal/ask.ts";

/** Offers the moves that can follow a turn. Nothing means that the person is done for now. */
export async function askMove(riff: Riff): Promise<Move | "undo" | undefined> {
  const round = roundsOf(riff).at(-1)!;
  const ideas = cardsOf(round);
  const last = riff.turns.at(-1)!.type;
  const choices = [
    { value: "pick", label: "Pick ideas to take deeper" },
    { value: "reply", label: "Reply in your own words" },
    { value: "again", label: "Another round" },
    { value: "reframe", label: "Reframe the theme" },
    { value: "reject", label: "Reject them all" },
    {
      value: "challenge",
      label: "Conclude, with a challenge",
      hint: "three calls: it is attacked, then kept or changed",
    },
    {
      value: "conclude",
      label: "Conclude, without one",
      hint: "one call says what to do, and why",
    },
    { value: "undo", label: "Take back the last move" },
    { value: "stop", label: "Stop here", hint: "everything is saved" },
  ] as const;
  const pointless: Partial<Record<string, boolean>> = {
    pick: ideas.length === 0,
    reject: last === "reject",
    challenge: last === "conclusion" && riff.conclusion?.challenge !== undefined,
    conclude: last === "conclusion",
    undo: riff.turns.length === 1,
  };
  const offered = choices.filter(({ value }) => !pointless[value]);
  const likely =
    ({ round: offered[0]!.value, talk: "reply", reject: "again", conclusion: "stop" } as const)[
      last
    ];

  switch (await askOne("Your move", offered, likely)) {
    case "pick": {
      const pick = await askMany(
        "Which ideas? One is drilled into; two or three are woven together.",
        ideas.map(({ id, ideas }, index) => (
          { value: id, label: `${index + 1}. ${id} ${ideas[0]!.idea_text}` }
        )),
        { required: true },
      );
      return { pick };
    }
    case "reply":
      return { reply: await askText("What do you say?") };
    case "again":
      return { again: { mode: await askMode(last === "reject" ? "all" : round.merged.next_mode) } };
    case "reframe": {
      const theme = await askText("What is the theme now?", { initial: riff.theme });
      return { again: { theme, mode: await askMode("expand") } };
    }
    case "reject":
      return { reject: true, reason: await askText("Why? Enter skips this.", { optional: true }) };
    case "challenge":
      return { conclude: true, challenge: true };
    case "conclude":
      return { conclude: true };
    case "undo":
      return "undo";
  }
}

function askMode(advised: RoundMode): Promise<RoundMode> {
  const modes = [...MODES, "all" as const].map((value) => (
    { value, label: value, hint: value === advised ? "advised" : undefined }
  ));
  return askOne("In which mode?", modes, advised);
}
