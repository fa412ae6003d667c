// What the agent, the checks, the installs and the project's git hooks may write to. One list of places
// feeds whichever confiner the system has.
import { join } from "node:path";
import { redirectionsIn } from "../../../ecosystems/caches.ts";
import type { Adapter } from "../../../engines/adapter.ts";
import { isWithin } from "../../../files/exists.ts";
import { realPathOf } from "../../../files/stat.ts";
import { type Repository, STAND_IN } from "../../../git/repository.ts";
import type { OpenScript } from "../../../loop_script/hooks/open_script.ts";
import { readSettings } from "../../../loop_script/hooks/settings.ts";
import { type Confinement, confinementUnder } from "../../../process/confine.ts";
import { environmentFrom } from "../../../process/environment.ts";
import type { Spawn } from "../../../process/spawn.ts";
import { cannotStart } from "../../run/ending.ts";
import { OUTER_VENV } from "../branch/linked_worktrees.ts";
import { addedBy, openSharedPlaces, resolved } from "./writable.ts";

/** Whether a script's runs are confined, and what it lets them write to besides the usual. */
export type SandboxChoice = Confinement & { added: string[]; isWanted: boolean };

/** Settles that by `LOOP_SANDBOX` and `LOOP_WRITABLE`. It changes nothing. */
export async function chooseSandbox(opened: OpenScript): Promise<SandboxChoice> {
  const setting = readSettings(opened.script.variables).LOOP_SANDBOX;
  const confinement = await confinementUnder(setting, { baseEnv: opened.script.env });
  if (!confinement.confiner && setting === "1") {
    throw cannotStart(`LOOP_SANDBOX is 1, and writes cannot be confined: ${confinement.whyNot}.`);
  }
  return { ...confinement, added: addedBy(opened), isWanted: setting !== "0" };
}

/** Says whether a run is confined, in one sentence that has no full stop. */
export function describeSandbox(choice: SandboxChoice): string {
  if (!choice.confiner) {
    return `Writes are not confined, since ${choice.whyNot}. The agent can change any file that you can`;
  }
  const added = choice.added.length > 0 ? `, and to ${choice.added.join(", ")}` : "";
  return `Writes are confined by ${choice.confiner.name} to the workspace, temporary folders, ` +
    `caches and the agent's own folder${added}`;
}

/** The limits on the programs of one workspace. */
export class Sandbox implements Disposable {
  private constructor(
    readonly choice: SandboxChoice,
    private readonly shared: string[],
    private readonly own: string[],
  ) {}

  /** The sandbox of a run in the person's checkout. Disposing of it closes all that are made from it. */
  static async open(
    opened: OpenScript,
    { agents, repository }: { agents: Adapter[]; repository?: Repository },
  ): Promise<Sandbox> {
    const choice = await chooseSandbox(opened);
    const shared = choice.confiner
      ? openSharedPlaces(opened.script.env, { ...choice, agents })
      : [];
    choice.confiner?.warmUp?.();
    const own = repository ? [repository.top, repository.commonDir] : [opened.hooks.dir];
    return new Sandbox(choice, shared, own.map(realPathOf));
  }

  /** The sandbox of one of the run's worktrees. Of the person's repository it has only the store of git-lfs. */
  in({ top, gitDir, commonDir }: Repository): Sandbox {
    const own = [top, top + OUTER_VENV, join(gitDir, STAND_IN), join(commonDir, "lfs")];
    return new Sandbox(this.choice, this.shared, own.map(resolved));
  }

  /** The same sandbox with one more place. */
  with(path: string): Sandbox {
    return new Sandbox(this.choice, this.shared, [...this.own, resolved(path)]);
  }

  get isConfined(): boolean {
    return this.choice.confiner !== undefined;
  }

  /** How to start a program in it. Undefined if nothing is confined. */
  get spawn(): Spawn | undefined {
    // Workspaces that are all inside one shared place can then share the confiner's work.
    const own = this.own.filter((path) => !isInside(path, this.shared));
    const spawn = this.choice.confiner?.allowing([...new Set([...this.shared, ...own])]);
    return spawn && ((command, options) => {
      const env = { ...redirectionsIn(environmentFrom(options.env)), ...options.env };
      return spawn(command, { ...options, env });
    });
  }

  /** Whether a program in it can write at a path. */
  allows(path: string): boolean {
    return !this.isConfined || isInside(resolved(path), [...this.own, ...this.shared]);
  }

  [Symbol.dispose](): void {
    this.choice.confiner?.[Symbol.dispose]();
  }
}

function isInside(path: string, places: string[]): boolean {
  return places.some((place) => isWithin(path, place));
}
