/**
 * riffloop takes a vague topic to finished, checked work with the AI command-line tools that you
 * already have. Import this module to script it, or run it as the `riffloop` command.
 *
 * @module
 */

export { startFlow, startInterview, startRally, startRiff } from "./lib/library/start.ts";
export { addRiffMove, listSessions, openSession } from "./lib/library/open.ts";
export { mergeIdeas } from "./lib/riff/merge.ts";
export {
  applyPatch,
  checkLoop,
  outlineScript,
  planPatch,
  planSymbol,
  planUpgrade,
} from "./lib/library/loop_script.ts";
export { InputError, RiffloopError } from "./lib/errors.ts";
export { EngineError } from "./lib/engines/engine.ts";
export { PatchConflict } from "./lib/patch/patch_conflict.ts";

export type { Answers } from "./lib/answers/answers.ts";
export type { Engine, EngineReply, EngineRequest } from "./lib/engines/engine.ts";
export type { Interview } from "./lib/interview/interview.ts";
export type { Session } from "./lib/library/session.ts";
export type { Patch } from "./lib/patch/patch.ts";
export type { Rally } from "./lib/rally/rally.ts";
export type { Merged } from "./lib/riff/merged.ts";
export type { Riff } from "./lib/riff/riff.ts";
export type { IdeaSet, Judgement } from "./lib/riff/round_files.ts";
export type { Flow, FlowContext, Outcome, Question } from "./lib/session/flow.ts";
export type { SessionEvent, SessionState } from "./lib/session/session_state.ts";

if (import.meta.main) {
  const { main } = await import("./lib/cli/main.ts");
  Deno.exit(await main(Deno.args));
}
