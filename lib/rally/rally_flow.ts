import { type BuiltInContext, type BuiltInFlow, SessionFailure } from "../session/built_in_flow.ts";
import type { CallLog } from "../session/replies/call_log.ts";
import { modelOf } from "../session/seats.ts";
import { describeRally, describeRallyRound, describeRallyTurn } from "./describe_rally.ts";
import { summaryQuestion, turnQuestion } from "./questions.ts";
import { clampRounds, type Rally, type RallySettings, rallySettings, type Side } from "./rally.ts";

const SIDES = ["host", "backend"] as const;

/** Two engines question each other, and the host sums up. */
export const rallyFlow: BuiltInFlow<RallySettings, Rally> = {
  kind: "rally",
  settings: rallySettings,

  async play(context) {
    const { settings } = context;
    const { rounds, notice } = clampRounds(settings.rounds);
    if (notice) context.warn(notice);
    const rally: Rally = { topic: settings.topic, rounds, roundsCompleted: 0, turns: [] };
    context.show(({ round, isPage }) => {
      if (round) return describeRallyRound(rally, round);
      const { name: session, begun } = context;
      return describeRally(rally, { settings, session, begun, isPage, models: modelsIn(context) });
    });

    await playRounds(context, rally);
    if (rally.brokenBy && rally.roundsCompleted === 0) {
      const { side, failure } = rally.brokenBy;
      throw new SessionFailure(
        `No round was completed, so there is no summary. Check the ${side}, ${failure.engine}.\n` +
          failure.message,
      );
    }

    // Named for what it covers, so that rounds added by a retry get a summary of their own.
    const name = `summary-after-round-${rally.roundsCompleted}`;
    const summary = await context.attempt(name, summaryQuestion(context, rally));
    if (summary.ok) rally.summary = summary.value;
    else rally.summaryFailure = summary.failure;
    return rally;
  },
};

async function playRounds(context: BuiltInContext<RallySettings>, rally: Rally): Promise<void> {
  for (let round = 1; round <= rally.rounds; round++) {
    for (const side of SIDES) {
      const question = turnQuestion(context, { rally, side });
      const outcome = await context.attempt(turnCall(round, side), question);
      if (!outcome.ok) {
        rally.brokenBy = { side, round, failure: outcome.failure };
        return;
      }
      const turn = { round, side, engine: outcome.engine, ...outcome.value };
      rally.turns.push(turn);
      context.announce(describeRallyTurn(turn, rally));
    }
    rally.roundsCompleted = round;
  }
}

/** The model that last answered for each side, where that is known. */
function modelsIn(context: BuiltInContext<RallySettings>): Record<string, string> {
  const calls = context.calls("round-").filter(({ answered }) => answered);
  return Object.fromEntries(SIDES.flatMap((side) => {
    const last = calls.findLast(({ call }) => call.endsWith(side));
    const model = last && modelOf(last, calls);
    return model ? [[`the ${side}`, model]] : [];
  }));
}

function turnCall(round: number, side: Side): string {
  return `round-${round}-${side}`;
}

/** Discards the summary, and every turn after the first `turns`. Each side's reply is one turn. */
export function cutRally(log: CallLog, turns: number): void {
  const kept = Array.from(
    { length: turns },
    (_, n) => turnCall(Math.floor(n / 2) + 1, SIDES[n % 2]!),
  );
  for (const { call } of log.calls("")) if (!kept.includes(call)) log.discard(call);
}
