import type { BuiltInContext } from "../../session/built_in_flow.ts";
import type { CallSummary } from "../../session/replies/call_log.ts";
import { modelOf } from "../../session/seats.ts";
import { briefingFor, isGrounded } from "../briefing/briefing.ts";
import { type Riff, type Round, roundsOf } from "../riff.ts";
import { participantsOf, partnerFor, type RiffSettings } from "../settings.ts";
import type { RoundMode } from "../terms.ts";
import { modelsIn } from "../turn_participants.ts";
import { fanOut } from "./fan_out.ts";
import { judgeAndMerge } from "./judge_and_merge.ts";
import { roundFolder } from "./round_files.ts";

/** One round: every engine at once, then the judge, then the merge. */
export async function playRound(
  context: BuiltInContext<RiffSettings>,
  { riff, mode, past }: { riff: Riff; mode: RoundMode; past: boolean },
): Promise<Round> {
  const { settings } = context;
  const round = roundsOf(riff).length + 1;
  const folder = roundFolder(round);
  const briefing = briefingFor(context, riff);
  const earlier = roundsOf(riff).flatMap(({ ideas }) => ideas);

  const { sets, broken, answered } = await fanOut(context, {
    round,
    mode,
    briefing,
    earlier,
    past,
  });
  // A judge who is named later does not go back over the rounds that were merged without one.
  const wentUnjudged = past && context.files.has(`${folder}/merged.json`) &&
    context.calls(`${folder}-judge-`).length === 0;
  const judge = settings.judge === "none" || wentUnjudged ? undefined : {
    engine: partnerFor(settings, sets.map(({ engine }) => engine)),
    // Named for what it covers, so that an engine brought back by a retry is judged too.
    call: `${folder}-judge-of-${answered}`,
    past,
  };
  const seats = participantsOf(settings.engines, settings.personas);
  const personas = [...new Set(seats.flatMap(({ persona }) => persona.split("; ")))].filter(Boolean)
    .join("; ");
  const settled = await judgeAndMerge(context, {
    folder,
    sets,
    earlier,
    judge,
    briefing: { ...briefing, personas },
  });
  return {
    ...{ type: "round", round, theme: riff.theme, mode, ...settled, broken },
    grounded: isGrounded(briefing),
    ...modelsOfRound(context.calls(`${folder}-`), { round, judge: judge?.call }),
  };
}

/** Which models took part in a round, given its calls and the name of the judge's. */
export function modelsOfRound(
  calls: CallSummary[],
  { round, judge }: { round: number; judge?: string },
): Pick<Round, "models" | "judgeModel"> {
  const ruling = calls.find(({ call, answered }) => answered && call === judge);
  return {
    models: modelsIn(calls, `${roundFolder(round)}-ideas-`),
    judgeModel: ruling && modelOf(ruling, calls),
  };
}
