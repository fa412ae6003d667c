// The only way in which the engine runs any of loop.sh: each hook in a fresh bash that has sourced it.
import { basename, dirname, join } from "node:path";
import driver from "../../../templates/loop/hook.sh" with { type: "text" };
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { LIMITS } from "../../files/limits.ts";
import { tempFolder } from "../../files/temp_folder.ts";
import type { Clock } from "../../process/clock.ts";
import { withinDeadline } from "../../process/deadline.ts";
import { type ProgramOptions, type ProgramResult, runProgram } from "../../process/run_program.ts";
import { bothEnds } from "../../text/excerpt.ts";

/** Settings whose names other programs use too. */
const COMMON_NAMES = ["TOOL", "MAX_ITERATIONS"];

/** What a script defines, once it has been sourced. */
export interface Definitions {
  /** The `LOOP_*` settings, and the few other variables that the engine reads. */
  variables: Record<string, string>;
  /** `KEY_OBJECTIVE`, then what `gen_objective` prints. */
  objective: string;
  protectedPaths: string[];
  /** `MAY_CHANGE`: the paths that count as source, even if they are tests or their set-up. */
  mayChange: string[];
  /** The entries of `LOOP_WRITABLE`, as they are written. */
  writable: string[];
  postPhases: string[];
  /** Each function's code, as bash prints it. */
  functions: Map<string, string>;
  /** The command that sets its EXIT trap, or "". */
  exitTrap: string;
  /** The environment, with whatever the script exports. */
  env: Record<string, string>;
  /** Set for a run's own copy of a script whose file has changed since. */
  isCopy?: boolean;
}

/** A hook's exit code and result. `stderr` is without what the top of the script printed. */
export interface HookResult extends ProgramResult {
  /** False if the script exited, or was invalid, before the hook could run. */
  ran: boolean;
}

interface HookOptions
  extends
    Pick<ProgramOptions, "signal" | "onOutput" | "streamsStdout" | "env" | "spawn" | "filter"> {
  /** The time limit. 0 is none. */
  seconds?: number;
  clock?: Clock;
  /** What `validate_plan` prints. */
  planFaults?: string;
}

/** The hooks of one script, as it was when `source` was read. */
export class Hooks {
  readonly dir: string;
  readonly name: string;

  /** `file` is an absolute path. `shell` says which bash to run, and in what environment. */
  constructor(
    readonly file: string,
    readonly source: string,
    readonly shell: { bash: string } & Pick<ProgramOptions, "baseEnv" | "owner">,
  ) {
    this.dir = dirname(file);
    this.name = basename(file);
  }

  /** Sources the script, and reads what it defines. */
  async describe(signal?: AbortSignal): Promise<Definitions> {
    const { ran, stdout, stderr } = await this.run(["describe"], { signal });
    if (!ran) {
      const said = stderr.trim() && ` It printed:\n${bothEnds(stderr, 2000)}`;
      throw new InputError(`Cannot use ${this.name}: it exits before its last line.${said}`);
    }
    const fields = stdout.split("\0");
    const pairs: string[][] = [];
    while (fields[0]) pairs.push(fields.splice(0, 2));
    const all = (kind: string): string[] =>
      pairs.filter(([it]) => it === kind).map(([, it]) => it!);
    const variables = this.settingsAmong(assignments(all("variable")));
    const functions = new Map(all("function").map((code) => [code.split(" ", 1)[0]!, code.trim()]));
    // Bash passes on, untouched, whatever has a name that no variable could have.
    const passedOn = Object.entries(this.#env).filter(([name]) => !/^[a-z_]\w*$/i.test(name));
    const exportedFunctions = all("exported function")
      .map((name) => [`BASH_FUNC_${name}%%`, functions.get(name)!.replace(/^\S+ \(\)\s+/, "() ")]);
    return {
      variables,
      objective: `${variables.KEY_OBJECTIVE ?? ""}\n${all("objective")}`.trim(),
      protectedPaths: all("protected"),
      mayChange: all("may change").filter(Boolean),
      writable: all("writable").flatMap((it) => it.split(/[:\n]/)).map((it) => it.trim()).filter(
        Boolean,
      ),
      postPhases: all("phase"),
      functions,
      exitTrap: all("trap").join(""),
      env: {
        ...Object.fromEntries([...passedOn, ...exportedFunctions]),
        ...assignments(all("exported")),
      },
    };
  }

  /** The same variables, less any of the `COMMON_NAMES` that only the environment has set. */
  settingsAmong(variables: Record<string, string>): Record<string, string> {
    const isOwn = ([name, value]: [string, string]): boolean =>
      !COMMON_NAMES.includes(name) || value !== this.#env[name] ||
      new RegExp(String.raw`^(export |readonly |: "?\$\{)?${name}:?=`, "m").test(this.source);
    return Object.fromEntries(Object.entries(variables).filter(isOwn));
  }

  /** Runs one of the jobs of templates/loop/hook.sh. */
  async run(job: string[], options: HookOptions = {}): Promise<HookResult> {
    const { seconds = 0, planFaults = "", signal, clock, ...output } = options;
    // The file itself is sourced where it can be, as its top may look for its own folder.
    using copy = this.#isOnDisk() ? undefined : tempFolder();
    const path = copy ? join(copy.path, this.name) : `./${this.name}`;
    if (copy) Deno.writeTextFileSync(path, this.source);

    const command = [this.shell.bash, "-c", driver, "bash", path, planFaults, ...job];
    const program = { ...this.shell, cwd: this.dir, outputLimit: LIMITS.log, ...output };
    const run = await withinDeadline(
      (signal) => runProgram(command, { ...program, signal }),
      { seconds, signal, clock },
    );
    const sourced = run.stderr.indexOf("\0");
    return { ...run, ran: sourced >= 0, stderr: run.stderr.slice(sourced + 1) };
  }

  get #env(): Record<string, string> {
    return this.shell.baseEnv ?? Deno.env.toObject();
  }

  #isOnDisk(): boolean {
    return exists(this.file) && Deno.readTextFileSync(this.file) === this.source;
  }
}

/** The variables that a list of `NAME=value` sets. */
export function assignments(list: string[]): Record<string, string> {
  return Object.fromEntries(list.filter(Boolean).map((text) => text.split(/=(.*)/s, 2)));
}
