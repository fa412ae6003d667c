import { SessionFailure, type Tool, type ToolContext } from "../session/tool.ts";
import { describeRally, describeTurn } from "./describe_rally.ts";
import { summaryQuestion, turnQuestion } from "./questions.ts";
import type { Rally } from "./rally.ts";
import { clampRounds, type RallySettings, rallySettings } from "./settings.ts";

/** Two engines question each other, and the host sums up. */
export const rallyFlow: Tool<RallySettings, Rally> = {
  kind: "rally",
  settings: rallySettings,

  async play(context) {
    const { settings } = context;
    const { rounds, notice } = clampRounds(settings.rounds);
    if (notice) context.warn(notice);
    const rally: Rally = { topic: settings.topic, rounds, roundsCompleted: 0, turns: [] };
    context.show(() => describeRally(rally, { settings, session: context.name }));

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
    const summary = await context.attempt(name, summaryQuestion(rally, settings.host));
    if (summary.ok) rally.summary = summary.value;
    else rally.summaryFailure = summary.failure;
    return rally;
  },
};

async function playRounds(context: ToolContext<RallySettings>, rally: Rally): Promise<void> {
  for (let round = 1; round <= rally.rounds; round++) {
    for (const side of ["host", "backend"] as const) {
      const question = turnQuestion(context, { rally, side });
      const outcome = await context.attempt(`round-${round}-${side}`, question);
      if (!outcome.ok) {
        rally.brokenBy = { side, round, failure: outcome.failure };
        return;
      }
      const turn = { round, side, engine: outcome.engine, ...outcome.value };
      rally.turns.push(turn);
      context.announce(describeTurn(turn, rally));
    }
    rally.roundsCompleted = round;
  }
}
