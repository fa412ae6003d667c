// The one way to end a process tree: templates/engines/reaper.sh. A standby copy of it knows every
// tree that is running, and ends them all if riffloop is killed outright.
//
// A daemon leaves both its parent and its process group, so on Linux a tree is also marked. The mark
// is its limit on file locks: the kernel ignores that limit, every descendant inherits it whatever it
// does to its environment, and /proc shows it.
import script from "../../templates/engines/reaper.sh" with { type: "text" };
import { exists } from "../files/exists.ts";
import { textIfAny } from "../files/read_text.ts";
import { type Child, type Spawn, spawnFreely } from "./spawn.ts";

const [SETSID, PRLIMIT] = ["/usr/bin/setsid", "/usr/bin/prlimit"];
const CAN_MARK = exists(SETSID) && exists(PRLIMIT) &&
  /^Max file locks +\w+ +unlimited/m.test(limitsOf("self"));

/** What the reaper must know of a tree. `mark` may be a pattern. */
interface Target {
  mark: string;
  leader?: number;
}

interface Reaper {
  aim(targets: Target[]): Promise<void>;
  tell(lines: string[]): Promise<void>;
  /** Has it end its targets, and resolves when they are gone. */
  fire(): Promise<void>;
}

const running = new Set<Target>();
let standby: { reaper: Reaper; holders: number } | undefined;

/** A program and all that it starts. Disposing of it ends whatever is left. */
export class ProcessTree implements AsyncDisposable {
  readonly #target: Target;
  readonly #hold = holdStandby();
  /** Processes that were there before it cannot be part of it. */
  readonly #older = new Set(processIds());
  #ended?: Promise<void>;

  /** Trees that share an `owner` can be found again by `endLeftovers`. */
  constructor(owner = "") {
    const mark = digitsFor(owner) + String(Math.floor(Math.random() * 1e8)).padStart(8, "0");
    this.#target = { mark };
  }

  /** Starts the program, in a session of its own. `watched` resolves once the standby knows of it. */
  async start(
    command: string[],
    { spawn = spawnFreely, ...options }: Deno.CommandOptions & { spawn?: Spawn },
  ): Promise<{ child: Child; watched: Promise<void> }> {
    const marking = CAN_MARK ? [PRLIMIT, `--locks=${this.#target.mark}:`, "--"] : [];
    running.add(this.#target);
    // Another thread may start it, and riffloop may be killed before it hears of that.
    if (spawn !== spawnFreely) await standby!.reaper.aim([...running]);
    const child = await spawn(...inOwnSession([...marking, ...command], options));
    this.#target.leader = child.pid;
    return { child, watched: standby!.reaper.aim([...running]) };
  }

  /** Ends the tree once it has started, and resolves when it is gone. */
  readonly end = (): Promise<void> => this.#ended ??= endIfAlive(this.#target, this.#older);

  async [Symbol.asyncDispose](): Promise<void> {
    await using _ = this.#hold;
    await this.end();
    running.delete(this.#target);
    await standby!.reaper.aim([...running]);
  }
}

/** Keeps the standby reaper up, so that programs that run one after another need not each start one. */
export function holdStandby(): AsyncDisposable {
  const held = standby ??= { reaper: startReaper(), holders: 0 };
  held.holders++;
  return {
    async [Symbol.asyncDispose]() {
      if (--held.holders > 0) return;
      standby = undefined;
      await held.reaper.fire();
    },
  };
}

/** Has any standby reaper move a file, if that is still there when riffloop and its programs are gone. */
export async function renameAtExit(from: string, to: string): Promise<void> {
  if (!(from + to).includes("\n")) await standby?.reaper.tell(["rename", from, to]);
}

/** Ends what is still running for `owner`, after a riffloop that was killed. */
export function endLeftovers(owner: string): Promise<void> {
  return endIfAlive({ mark: `${digitsFor(owner)}[0-9]+` });
}

/** Whether there is a process with this id, or for a negative id, a process group. */
export function isAlive(pid: number): boolean {
  try {
    Deno.kill(pid, 0);
    return true;
  } catch (error) {
    return !(error instanceof Deno.errors.NotFound);
  }
}

/** Usually a program has exited and left nothing behind, which is quick to see from here. */
async function endIfAlive(target: Target, older?: Set<string>): Promise<void> {
  const { mark, leader } = target;
  const pattern = new RegExp(`^Max file locks +${mark} `, "m");
  const isMarked = (pid: string): boolean => !older?.has(pid) && pattern.test(limitsOf(pid));
  if (!(leader && (isAlive(leader) || isAlive(-leader))) && !processIds().some(isMarked)) return;
  const reaper = startReaper();
  await reaper.aim([target]);
  await reaper.fire();
}

/** Every process, on a system where they can be marked. */
function processIds(): string[] {
  return CAN_MARK ? [...Deno.readDirSync("/proc")].map(({ name }) => name).filter(Number) : [];
}

/** Empty for a process that has just gone, and where there is no /proc. */
function limitsOf(pid: string): string {
  return textIfAny(`/proc/${pid}/limits`);
}

/** Ten digits that stand for a name. With the rest of a mark, they still fit in a limit. */
function digitsFor(name: string): string {
  return String([...name].reduce((sum, char) => (sum * 131 + char.charCodeAt(0)) % 9e9, 0) + 1e9);
}

/** How to start a program where the Ctrl-C that ends riffloop does not reach it. */
function inOwnSession(command: string[], options: Deno.CommandOptions): Parameters<Spawn> {
  // For `detached`, Deno forks all of its memory, which takes longer than starting setsid does.
  return CAN_MARK ? [[SETSID, ...command], options] : [command, { ...options, detached: true }];
}

function startReaper(): Reaper {
  const reaper = spawnFreely(...inOwnSession(["/bin/sh", "-c", script, "riffloop-reaper"], {
    cwd: "/",
    clearEnv: true,
    env: { PATH: `/usr/bin:/bin:${Deno.env.get("PATH")}` },
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }));
  const input = reaper.stdin.getWriter();
  const tell = (lines: string[]): Promise<void> =>
    input.write(new TextEncoder().encode(`${lines.join("\n")}\n`)).catch(() => {});
  return {
    tell,
    aim(targets) {
      const marks = targets.map(({ mark }) => mark).join("|");
      return tell([[marks, ...targets.map(({ leader }) => leader)].join(" ")]);
    },
    fire: async () => void await Promise.allSettled([input.close(), reaper.status]),
  };
}
