import { confinementUnder } from "../../lib/process/confine.ts";
import { gitProject } from "../branch/project.ts";

/** The options of a test that needs a system on which writes can be confined. */
export const IF_CONFINED = { skip: (await confinementUnder()).whyNot ?? false };

/** A git project, and a home, that a confined run cannot write to. $CHECKOUT is the project's full path. */
export function guarded({ agent = "", ...options } = {}) {
  const checkout = 'CHECKOUT=$(cd "$HOME/checkout" && pwd -P)\n';
  return gitProject({ ...options, agent: checkout + agent, isOutOfReach: true });
}
