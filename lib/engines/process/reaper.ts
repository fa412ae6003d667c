// A daemon leaves both its parent and its process group, so on Linux a program is also marked. The
// mark is its limit on file locks: the kernel ignores that limit, every descendant inherits it
// whatever it does to its environment, and /proc shows it.
import script from "../../../templates/engines/reaper.sh" with { type: "text" };
import { exists } from "../../files/exists.ts";

const PRLIMIT = "/usr/bin/prlimit";
const LIMITS = "/proc/self/limits";
const CAN_MARK = exists(PRLIMIT) && exists(LIMITS) &&
  /^Max file locks +\w+ +unlimited/m.test(Deno.readTextFileSync(LIMITS));

/** A separate process that ends a program's process tree, even if riffloop is killed outright. */
export interface Reaper {
  /** What goes before the program's command line, so that its processes are marked. */
  marking: string[];
  /** Names the program, which must lead a process group. */
  watch(pid: number): Promise<void>;
  /** Ends whatever is left of the tree, and resolves when it is gone. */
  reap(): Promise<void>;
}

/** Starts a reaper. Programs that share an `owner` can be found again by `endLeftovers`. */
export function startReaper(owner = ""): Reaper {
  const mark = digitsFor(owner) + String(Math.floor(Math.random() * 1e8)).padStart(8, "0");
  return { marking: CAN_MARK ? [PRLIMIT, `--locks=${mark}:`, "--"] : [], ...reaperFor(mark) };
}

/** Ends what is still running for `owner`, after a riffloop that was killed. */
export function endLeftovers(owner: string): Promise<void> {
  return reaperFor(`${digitsFor(owner)}[0-9]*`).reap();
}

/** Ten digits that stand for a name. With the rest of a mark, they still fit in a limit. */
function digitsFor(name: string): string {
  return String([...name].reduce((sum, char) => (sum * 131 + char.charCodeAt(0)) % 9e9, 0) + 1e9);
}

function reaperFor(mark: string): Omit<Reaper, "marking"> {
  const reaper = new Deno.Command("/bin/sh", {
    args: ["-c", script, "riffloop-reaper", mark],
    cwd: "/",
    clearEnv: true,
    env: { PATH: `/usr/bin:/bin:${Deno.env.get("PATH")}` },
    // In a session of its own, the Ctrl-C that ends riffloop does not reach it.
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
  reaper.ref();
  const lifeline = reaper.stdin.getWriter();
  let reaped: Promise<unknown> | undefined;
  return {
    watch: (pid) => lifeline.write(new TextEncoder().encode(`${pid}\n`)).catch(() => {}),
    reap: async () => void await (reaped ??= Promise.allSettled([lifeline.close(), reaper.status])),
  };
}
