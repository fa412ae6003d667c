// A scripted project that is a git repository, with a plan whose tasks may have an `after`.
import { assert } from "../support/testing.ts";
import { commitAll, project } from "../loop/project.ts";

// Task A writes the file A.txt. A test's own `build` replaces that.
const AGENT = String.raw`
on_plan() { cp "$HOME/plan.json" output/plan.json; }
mark() {
  echo "finished $LOOP_TASK" >>output/progress.txt
  awk '!done && sub(/false/, "true") { done = 1 } 1' output/plan.json >output/plan.new
  mv output/plan.new output/plan.json
}
work() { echo done >"$LOOP_TASK.txt"; mark; }
build() { work; }
on_build() { echo "$LOOP_TASK" >>"$HOME/calls"; cp "$PROMPT" "$HOME/last-$LOOP_TASK"; build; echo "Did $LOOP_TASK."; }
await() { for _ in $(seq 3000); do eval "$1" && return; sleep 0.02; done; exit 1; }
begun() { [ -e "$HOME/last-$1" ]; }
landed() { git -C "$HOME/checkout" log --format=%s night | grep -q "^$1:"; }
`;

/** `tasks` gives each task's `after`, or null for none. */
export async function gitProject({ tasks = { A: null }, agent = "", files, ...regions } = {}) {
  const loop = project({
    agent: AGENT + agent,
    files: { ".gitignore": "output/\n", ...files },
    ...regions,
  });
  const list = Object.entries(tasks)
    .map(([id, after]) => ({ id, title: `Write ${id}`, passes: false, after: after ?? undefined }));
  loop.home.write("plan.json", JSON.stringify({ tasks: list }, null, 2));
  await commitAll(loop);
  Deno.symlinkSync(loop.dir, loop.home.path("checkout"));

  async function sh(command) {
    const { code, stdout, stderr } = await loop.shell(command);
    assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
    return stdout.trim();
  }
  const status = async (args = "") =>
    JSON.parse((await loop.riffloop(`loop status --json ${args}`)).stdout);
  return Object.assign(loop, {
    sh,
    status,
    /** Runs it on the branch `night`. */
    night: (exit, env, args = ["custom"]) =>
      loop.exits(exit, args, { LOOP_BRANCH: "night", ...env }),
    /** Each commit after the first, oldest first, as its subject and then its files. */
    async commits(ref = "night") {
      const log = await sh(`git log --reverse --format=%x00%s --name-only ${ref}`);
      return log.split("\0").slice(2).map((commit) => commit.trim().replace(/\n+/g, " "));
    },
    calls: () => loop.home.read("calls").trim().replaceAll("\n", " "),
    lastPrompt: (task) => loop.home.read(`last-${task}`),
    /** The person's HEAD, index, stash and files. */
    checkout: () =>
      sh(`git rev-parse HEAD --symbolic-full-name HEAD; git ls-files --stage; git stash list
        find . -name .git -prune -o -type f -exec cksum {} + | sort`),
    hook: (name, code) => loop.write(`.git/hooks/${name}`, `#!/bin/sh\n${code}\n`, { mode: 0o755 }),
  });
}
