import type { Move } from "../riff/dialogue/moves.ts";
import { type Riff, roundsOf } from "../riff/riff.ts";
import { MODES, type RoundMode } from "../riff/terms.ts";
import { askMany, askOne, askText } from "./terminal/ask.ts";

/** Offers the moves that can follow a turn. Nothing means that the person is done for now. */
export async function askMove(riff: Riff): Promise<Move | undefined> {
  const { clusters, tangents, next_mode } = roundsOf(riff).at(-1)!.merged;
  const ideas = [...clusters, ...tangents];
  const last = riff.turns.at(-1)!.type;
  const choices = [
    { value: "pick", label: "Pick ideas to take deeper" },
    { value: "reply", label: "Reply in your own words" },
    { value: "again", label: "Another round" },
    { value: "reframe", label: "Reframe the theme" },
    { value: "reject", label: "Reject them all" },
    { value: "stop", label: "Stop here", hint: "everything is saved" },
  ] as const;
  const offered = choices.filter(({ value }) =>
    (value !== "pick" || ideas.length > 0) && (value !== "reject" || last !== "reject")
  );
  const likely = ({ round: offered[0]!.value, talk: "reply", reject: "again" } as const)[last];

  switch (await askOne("Your move", offered, likely)) {
    case "pick": {
      const pick = await askMany(
        "Which ideas? One is drilled into; two or three are woven together.",
        ideas.map(({ id, ideas }) => (
          { value: id, label: `${id} ${ideas[0]!.idea_text}` }
        )),
        { required: true },
      );
      return { pick };
    }
    case "reply":
      return { reply: await askText("What do you say?") };
    case "again":
      return { again: { mode: await askMode(last === "reject" ? "all" : next_mode) } };
    case "reframe": {
      const theme = await askText("What is the theme now?", { initial: riff.theme });
      return { again: { theme, mode: await askMode("expand") } };
    }
    case "reject":
      return { reject: true };
  }
}

function askMode(advised: RoundMode): Promise<RoundMode> {
  const modes = [...MODES, "all" as const].map((value) => (
    { value, label: value, hint: value === advised ? "advised" : undefined }
  ));
  return askOne("In which mode?", modes, advised);
}
