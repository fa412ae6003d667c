import type { CallContext } from "../agent/recorded_call.ts";
import type { ProtectedPaths } from "../workspace/protection/protected_paths.ts";
import type { BaselineFiles, Protection } from "../workspace/protection/protection.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The parts of a run that has begun, as they are seen from one workspace. */
export interface BuildContext<Kind extends Workspace = Workspace> extends CallContext {
  workspace: Kind;
  baseline: CallContext["baseline"] & BaselineFiles;
  protectedPaths: ProtectedPaths;
  protection: Protection;
}
