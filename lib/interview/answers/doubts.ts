// Answers that are valid, but that a person may want to think about again.
import type { GateCheck } from "../checks/check.ts";

const VAGUE =
  /\b(better|best|improved?|nicer?|good|great|clean(er| up)?|polish(ed)?|modern(i[sz]e)?|optimi[sz]ed?|faster|robust|readable|maintainable|perfect|quality|tidy|refactor(ed)?)\b/i;
/** A number, a file, some code, or a word for what can be watched. */
const CONCRETE =
  /\d|[`"(]|\w[./_]\w|\b(tests?|pass(es)?|prints?|returns?|exits?|contains?|lists?|exists?|without|no)\b/i;
const SLOW =
  /\b(docker (build|compose)|e2e|playwright|cypress|selenium|bench(marks?)?|sleep (\d{3,}|[6-9]\d|\d+m))\b/i;

/** What to say of an objective that nothing could observe. */
export function doubtOnObjective(objective: string): string | undefined {
  const word = VAGUE.exec(objective)?.[0];
  if (!word || CONCRETE.test(objective)) return;
  return `Nothing can observe "${word}", so the agent must guess when to stop. Say what will be ` +
    'different, as in "The page loads in under 2 seconds".';
}

/** What to say of a check that is likely to take minutes. */
export function doubtOnCheck({ command, custom }: GateCheck): string | undefined {
  const word = SLOW.exec(command ?? custom ?? "")?.[0];
  return word && `"${word}" often takes minutes. ${SLOW_CHECK}`;
}

/** Why a slow check is a poor one. */
export const SLOW_CHECK = "Checks run again and again, and each gate ends at LOOP_GATE_TIMEOUT. " +
  "Use a quicker one if you can, and leave slow work to a post phase.";
