// Setting a worktree up: its submodules, its copies of the person's Python, and then the install.
import { join } from "node:path";
import copyPython from "../../../../templates/loop/copy_python.py" with { type: "text" };
import { installsFromSource, marksProject } from "../../../ecosystems/ecosystems.ts";
import { isRequirementsFile, withIncluded } from "../../../ecosystems/requirements.ts";
import { isWithin } from "../../../files/exists.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { tempFolder } from "../../../files/temp_folder.ts";
import type { Git } from "../../../git/git.ts";
import { SET_UP_HOOK } from "../../../loop_script/hook_names.ts";
import { codeOf } from "../../../loop_script/hooks/gate_code.ts";
import { INCLUDE_LIST, SET_UP } from "../../../loop_script/paths.ts";
import { excerpt } from "../../../text/excerpt.ts";
import { fingerprint } from "../../../text/fingerprint.ts";
import { shellWord } from "../../../text/phrases.ts";
import { Ending } from "../../run/ending.ts";
import type { Branch } from "../../run/run_folder.ts";
import { topOf } from "../branch/branches.ts";
import { type CheckContext, feedbackOf, runCheck, type Verdict } from "../checks.ts";
import { FileTree } from "../files/file_tree.ts";
import { withSecondTry } from "../second_try.ts";
import { type InWorkspace, isWorktree, shownIn } from "../workspace.ts";
import type { Needs } from "./needs.ts";
import { leftBehindIn, refuseIfConfined, refuseIfNotFound } from "./refusals.ts";
import { setUpSubmodules, submodulesIn } from "./submodules.ts";

/** What a worktree's set-up is to do, as its files now are. */
export interface Recipe {
  /** The command that installs, or "". */
  install: string;
  /** It changes whenever the set-up has to be done again. */
  key: string;
  /** Whether it copies or indexes the project's own source, so that what it installs goes out of date. */
  readsSource: boolean;
}

/** A set-up that did not pass. */
export type FailedSetUp = Verdict & { log: string; install: string };

/**
 * Sets a worktree up once, and again only if its recipe changes. The run ends if that has never worked
 * there. A later failure is returned, as an agent may fix it.
 */
export async function setUpWorktree(context: InWorkspace): Promise<string | undefined> {
  const { workspace } = context;
  if (!isWorktree(workspace) || !workspace.needs) return;
  const { branch, folder, git, needs, uncommitted: { edited } } = workspace;
  const recipe = await recipeFor(git, needs);
  if (folder.read(SET_UP).includes(recipe.key)) return;

  const failure = await setUp(context, { branch, git, needs, recipe, edited });
  const { top } = git.repository;
  if (failure && !folder.has(SET_UP)) throw await unusable(context, { top, needs, failure });
  if (failure) {
    return `The dependencies have changed, and no longer install. ${accountOf(context, failure)}`;
  }
  // An install may rewrite its lock file, which calls for no second install.
  const after = recipe.install ? await recipeFor(git, needs) : recipe;
  folder.write(SET_UP, `${recipe.key} ${after.key}`);
}

/** Works out the set-up of the worktree that `git` is in. */
export async function recipeFor(git: Git, needs: Needs): Promise<Recipe> {
  const { top } = git.repository;
  const flags = ["-z", "--cached", "--others", "--exclude-standard", "--exclude=node_modules"];
  const [paths, submodules] = await Promise.all([
    git.list(["ls-files", ...flags]),
    submodulesIn(top, git.shell.baseEnv),
  ]);
  const disk = new FileTree(top);
  const there = needs.treeOf(top, paths).files.filter((path) => disk.digestOf(path)).sort();
  const install = await needs.installIn(needs.treeOf(top, there));
  const hook = codeOf(needs.original.script, [SET_UP_HOOK]);
  const inputs = [...there, ...withIncluded(top, there.filter(isRequirementsFile))];
  const key = fingerprint([
    [install, hook, [...submodules]],
    needs.python.copiesIn(top),
    install && inputs.map((path) => disk.digestOf(path)),
  ]);
  const texts = install ? there.filter(marksProject).map((it) => textIfAny(join(top, it))) : [];
  return { install, key, readsSource: [hook, ...texts].some(installsFromSource) };
}

interface SetUpJob {
  branch: Branch;
  git: Git;
  needs: Needs;
  recipe: Recipe;
  /** The files that a call or a person has changed there. */
  edited?: string[];
}

/** Follows a recipe, in the worktree that `run` has the script of. */
export async function setUp(
  run: CheckContext,
  { branch, git, needs, recipe, edited }: SetUpJob,
): Promise<FailedSetUp | undefined> {
  const { top: checkout, prefix } = needs.checkout.repository;
  const { top } = git.repository;
  await setUpSubmodules(top, {
    sources: [checkout, topOf(branch)],
    edited,
    env: git.shell.baseEnv,
  });

  using folder = tempFolder();
  const copier = join(folder.path, "copy_python.py");
  Deno.writeTextFileSync(copier, copyPython);
  // A version manager picks the Python by the folder that it is started in.
  const copies = needs.python.copiesIn(top).map(({ python, target }) => {
    // A confined program could not make one that is beside the worktree.
    if (!isWithin(target, top)) Deno.mkdirSync(target, { recursive: true });
    const words = [python, "-B", copier, checkout, top, target].map(shellWord).join(" ");
    return orFail(`(cd "$LOOP_CHECKOUT" && ${words})`, `the copy of ${python}`);
  });
  const { install } = recipe;
  const last = !install || install === SET_UP_HOOK ? install : orFail(install, install);
  const code = [...copies, last].filter(Boolean).join(" && ");
  if (!code) return;
  // A person's own `uv venv` would refuse to replace the copy.
  const env = { LOOP_CHECKOUT: join(checkout, prefix, "."), UV_VENV_CLEAR: "1" };
  const verdict = await withSecondTry(run, {
    attempt: () => runCheck(run, SET_UP_HOOK, { code, env }),
    complaintIn: feedbackOf,
  });
  return verdict.outcome === "passed" ? undefined : { ...verdict, install: recipe.install };
}

/** The ending of a run whose worktree at `top` cannot be set up. If it lacks a program or a permission, it throws that. */
export async function unusable(
  context: InWorkspace,
  { failure, ...place }: { top: string; needs: Needs; failure: FailedSetUp },
): Promise<Ending> {
  const own = codeOf(place.needs.original.script, [SET_UP_HOOK]);
  refuseIfConfined(failure, "install");
  await refuseIfNotFound(failure.output, { code: own || failure.install, user: "install" });
  const way = leftBehindIn(failure.output, place) ||
    `If it needs a file that git ignores, list that in ${INCLUDE_LIST}. To install in another ` +
      `way, give loop start a --setup, or write ${SET_UP_HOOK}() in the script.`;
  const reason = `Cannot use the worktree: ${failure.reason}.`;
  return new Ending("error", reason, `${accountOf(context, failure)}\n\n${way}`);
}

function accountOf({ workspace }: InWorkspace, { log, output }: FailedSetUp): string {
  return `All that it printed is in ${shownIn(workspace, log)}\n${excerpt(output, 4000)}`;
}

/** Bash that runs a command, and gives a reason if that fails. */
function orFail(command: string, name: string): string {
  return `{ ${command} || { BUILD_ERRORS=${shellWord(`${name} failed`)}; false; }; }`;
}
