// A check that no work could make pass, or that would judge the wrong files, is refused before any call.
import { basename, dirname, join, relative } from "node:path";
import { isPythonManifest, manifestOf, marksProject } from "../../../ecosystems/ecosystems.ts";
import { foldersUpFrom } from "../../../ecosystems/project_tree.ts";
import { namesPath } from "../../../ecosystems/test_set_up.ts";
import { InputError } from "../../../errors.ts";
import { exists, isWithin, namesIn } from "../../../files/exists.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { realPathOf } from "../../../files/stat.ts";
import { SET_UP_HOOK } from "../../../loop_script/hook_names.ts";
import { INCLUDE_LIST } from "../../../loop_script/paths.ts";
import { listed } from "../../../text/phrases.ts";
import type { Verdict } from "../checks.ts";
import { adviceOnWrite } from "../sandbox/refused_write.ts";
import type { Needs } from "./needs.ts";

/** The refusal of a start that could come to no good end. */
export class Unworkable extends InputError {
  constructor(cause: string) {
    super(`Cannot start: ${cause}`);
  }
}

/** Who runs a program. */
type User = "check" | "install";

/** In a command with one of these, a program that is not on PATH may be found, or not be needed. */
const MAY_COPE = /\|\||\b(if|which|type|hash|source|command -v)\b|PATH=|(^|[;&] *)\. /m;

/** Refuses a script whose checks would reach the checkout, or a project whose installer is missing. */
export async function refuseUnworkable(needs: Needs): Promise<void> {
  const { hooks } = needs.original;
  const { code } = needs.reachOf();
  const spelling = spellingsOf(needs).find((path) =>
    new RegExp(String.raw`(?<=[\s=:(<>]["']?)${RegExp.escape(path)}(?![\w.-])`).test(code)
  );
  if (spelling) {
    throw new Unworkable(
      `a check names ${spelling}, so it would test your checkout and not the agent's work. ` +
        `Give its paths from the folder of ${hooks.name}.`,
    );
  }
  const outer = needs.python.unsafeIn(code);
  if (outer) {
    throw new Unworkable(
      `a check, or a script that it runs, names the Python environment ${outer}, of which a worktree ` +
        "needs a copy. Take that name out, and activate the environment before you start.",
    );
  }
  const install = await needs.installIn(needs.tree);
  if (install && install !== SET_UP_HOOK) await refuseMissing(needs, install, "install");
}

/** Refuses a manifest's script that a check runs, and that no commit has as it is. It cannot be carried over. */
export async function refuseUncommittedScripts(needs: Needs): Promise<void> {
  const [{ checkout, survey }, reach] = [needs, needs.reachOf()];
  if (!/\b(p?npm|yarn|bun|deno task)\b/.test(reach.code)) return;
  const near = foldersUpFrom(checkout.repository.prefix);
  for (const path of survey.status.files.keys().filter((it) => near.includes(dirname(it)))) {
    const manifest = manifestOf(path);
    if (!manifest) continue;
    const had = manifest.scriptsIn(
      (await checkout.try(["cat-file", "blob", `HEAD:${path}`])).stdout,
    );
    const has = manifest.scriptsIn(textIfAny(join(checkout.repository.top, path)));
    const name = Object.keys(has)
      .find((it) => reach.mentions(it) && JSON.stringify(has[it]) !== JSON.stringify(had[it]));
    if (!name) continue;
    throw new Unworkable(
      `a check runs the script "${name}" of ${path}, which you have not committed, so the branch ` +
        "would be judged by another. Commit it first.",
    );
  }
}

/** Refuses a command that runs a program which the machine lacks, and no install will bring. */
export async function refuseIfMissing(needs: Needs, command: string, user: User): Promise<void> {
  if (!MAY_COPE.test(command)) await refuseMissing(needs, command, user);
}

/** Refuses a start whose `code`, by what it printed, ran a program that is not there. */
export async function refuseIfNotFound(
  output: string,
  { code, user }: { code: string; user: User },
): Promise<void> {
  const names = [...output.matchAll(/line \d+: (\S+): command not found$/gm)].map(([, it]) => it!);
  const programs = names.length > 0 ? await programsRunBy(code) : [];
  const name = names.find((it) => programs.includes(it));
  if (name) throw missing(name, user);
}

/** Refuses a start whose install or first check has failed for a write that the sandbox stopped. */
export function refuseIfConfined({ refusedWrite }: Verdict, user: User): void {
  if (refusedWrite) throw new Unworkable(`the ${user} writes to ${adviceOnWrite(refusedWrite)}`);
}

async function refuseMissing(needs: Needs, command: string, user: User): Promise<void> {
  const { checkout: { repository: { top } }, original: { hooks }, survey } = needs;
  const declared = survey.tracked.filter(isPythonManifest).map((it) => textIfAny(join(top, it)));
  const mayBeInstalled = (name: string): boolean =>
    user === "check" && declared.some((text) => namesPath(text, name));
  // A file in the project may be one that the work is to create.
  const names = (await programsRunBy(command))
    .filter((name) => /^(\/[^$]*|[\w.+-]+)$/.test(name) && !mayBeInstalled(name));
  const [name] = (await hooks.run(["missing", ...names])).stdout.split("\n");
  if (name) throw missing(name, user);
}

function missing(name: string, user: User): InputError {
  const way = user === "check"
    ? "activate the environment that has it, or change the check"
    : `or say how to install without it: --setup COMMAND, or ${SET_UP_HOOK}() in the script`;
  return new Unworkable(`the ${user} runs ${name}, which is not installed. Install it, ${way}.`);
}

async function programsRunBy(code: string): Promise<string[]> {
  const { programsIn } = await import("../../../loop_script/bash/programs_in.ts");
  return programsIn(code, { inPackages: false });
}

/** The ways in which a command may give the top of the checkout in full. */
function spellingsOf({ checkout: { repository }, original: { hooks, script } }: Needs): string[] {
  const { top, prefix } = repository;
  const typed = [hooks.dir, script.env.PWD ?? "", Deno.env.get("PWD") ?? ""]
    .map((dir) => join(dir, relative(join(top, prefix), top))).filter((it) =>
      realPathOf(it) === top
    );
  const home = script.env.HOME;
  return [...new Set([top, ...typed])].filter((path) => path.startsWith("/")).flatMap((path) => {
    const rest = home && isWithin(path, home) && relative(home, path);
    return [path, ...rest ? ["~", "$HOME", "${HOME}"].map((it) => `${it}/${rest}`) : []];
  });
}

/** What to tell the person, if a failure in the worktree at `top` names something that only they have. */
export function leftBehindIn(
  output: string,
  { top, needs }: { top: string; needs: Needs },
): string {
  const ignored = needs.survey.status.ignored
    .filter((path) => !exists(join(top, path)) && namesPath(output, basename(path)));
  const manifests = needs.survey.tracked.filter(marksProject)
    .map((path) => ({ folder: join(top, dirname(path)), text: textIfAny(join(top, path)) }));
  const isUsed = (place: string): boolean =>
    namesPath(output, place) ||
    manifests.some(({ folder, text }) =>
      text.includes("../") && namesPath(text, relative(folder, place))
    );
  const beside = namesIn(dirname(needs.checkout.repository.top))
    .filter((name) => !exists(join(top, "..", name)) && isUsed(join(top, "..", name)));
  return [
    ignored.length > 0 &&
    `The failure names ${listed(ignored)}, which git ignores and only your checkout has. ` +
      `If it is needed, list it in ${INCLUDE_LIST}, or build it with --setup.`,
    beside.length > 0 &&
    `The project uses ../${beside[0]}, which is outside the repository, so no worktree has it. ` +
      "To work in your checkout instead, put LOOP_BRANCH= before the command.",
  ].filter(Boolean).join(" ");
}
