/**
 * riffloop takes a vague topic to finished, checked work with the AI command-line tools that you
 * already have. Import this module to script it, or run it as the `riffloop` command.
 *
 * @module
 */

export {
  addRiffMove,
  listRuns,
  listSessions,
  openSession,
  queueLoops,
  resumeLoop,
  startFlow,
  startInterview,
  startRally,
  startRiff,
} from "./lib/project/mod.ts";
export { mergeIdeas } from "./lib/riff/merge/merge_ideas.ts";
export { applyPatch, planPatch } from "./lib/interview/mod.ts";
export { checkLoop, runLoop } from "./lib/loop/mod.ts";
export { outlineScript, planSymbol, planUpgrade } from "./lib/loop_script/mod.ts";
export { EngineError, InputError, RiffloopError } from "./lib/errors.ts";
export { PatchConflict } from "./lib/loop_script/patch/patch_conflict.ts";

export type { Answers } from "./lib/interview/answers/answers.ts";
export type { Engine, EngineReply, EngineRequest } from "./lib/engines/engine.ts";
export type { Interview } from "./lib/interview/interview.ts";
export type { QueueOptions } from "./lib/project/queue/plan_queue.ts";
export type { QueuedRun, QueueResult } from "./lib/project/queue/run_queue.ts";
export type { RunSummary } from "./lib/project/runs/list_runs.ts";
export type { ResumeOptions } from "./lib/project/runs/resume_run.ts";
export type { Session } from "./lib/project/session_handle.ts";
export type { LoopEvent, LoopResult } from "./lib/loop/run/events.ts";
export type { LoopOptions } from "./lib/loop/prepare_run.ts";
export type { Patch } from "./lib/loop_script/patch/patch.ts";
export type { Rally } from "./lib/rally/rally.ts";
export type { Merged } from "./lib/riff/merge/result.ts";
export type { Riff } from "./lib/riff/riff.ts";
export type { IdeaSet, Judgement } from "./lib/riff/round/round_files.ts";
export type { Flow, FlowContext, Outcome, Question } from "./lib/session/flow.ts";
export type { SessionEvent, SessionState } from "./lib/session/session_state.ts";

if (import.meta.main) {
  const { main } = await import("./lib/cli/main.ts");
  Deno.exit(await main(Deno.args));
}
