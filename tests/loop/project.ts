// A scratch project with the template as its loop.sh, and an agent scripted in bash.
import { ENGINE_ENV } from "../support/engine_env.ts";
import { join } from "node:path";
import * as host from "../support/host.ts";
import { isRunning, until } from "../support/processes.ts";
import { printedOnce, PYTHON, run, start } from "../support/run.ts";
import { OUT_OF_REACH, ROOT, scratch } from "../support/scratch.ts";
import { assert } from "../support/testing.ts";

export const TEMPLATE = Deno.readTextFileSync(join(ROOT, "templates/loop.sh"));

const BASH = Deno.env.get("TEST_BASH") ?? await printedOnce("BASH", ["bash", "-c", "echo $BASH"]);

// Task T-00n writes the file n.txt. A test's own on_plan, on_build or on_post replaces these.
const AGENT = String.raw`
write_plan() {
  local n comma=""
  { echo '{"tasks": ['
    for n in "$@"; do
      echo "$comma{\"id\": \"T-00$n\", \"title\": \"Write $n\", \"description\": \"Write it\"," \
        "\"targetFile\": \"$n.txt\", \"notes\": \"\", \"passes\": false}"
      comma=,
    done
    echo ']}'; } >output/plan.new && mv output/plan.new output/plan.json
}
task() { awk '/T-00/ { id = $0 } /false/ { gsub(/.*T-00|".*/, "", id); print id; exit }' output/plan.json; }
mark() {
  echo "finished $(task)" >>output/progress.txt
  awk '!done && sub(/false/, "true") { done = 1 } 1' output/plan.json >output/plan.new
  mv output/plan.new output/plan.json
}
work() { echo done >"$(task).txt"; mark; }
first_time() { mkdir "$HOME/once-$1" 2>/dev/null; }
hang() { echo $$ >>"$HOME/pids"; touch "$HOME/hanging"; exec sleep 300; }
overrun() { echo $$ >>"$HOME/pids"; elapse "$1"; exec sleep 300; }
on_plan() { write_plan 1; echo Planned.; }
on_build() { work; echo Built.; }
on_post() { echo "<promise>$(echo "$LOOP_PHASE" | tr a-z A-Z)_DONE</promise>"; }
act() {
  case $LOOP_PHASE in plan | replan) on_plan ;; build) on_build ;; *) on_post ;; esac
}
echo "$LOOP_PHASE" >>"$HOME/phases"
PROMPT=$HOME/prompt-$(grep -c . "$HOME/phases")
cat >"$PROMPT"
`;

/** The template with a test's own code in its editable regions. */
function loopScript({ top = "", checks = "", objective = "true" } = {}) {
  return TEMPLATE
    .replace('KEY_OBJECTIVE=""', 'KEY_OBJECTIVE="Every file is written"')
    .replace("# === DELIVERABLE CHECKS", (marker) => `${marker}\n${checks}`)
    .replace(/^verify_objective\(\) \{$[^]*?^\}$/m, () => {
      return `verify_objective() {\n${objective}\n}\n${top}`;
    });
}

/** An objective that is met once `file` exists. */
export function needs(file) {
  return `[ -e ${file} ] || { OBJECTIVE_GAP="${file} is missing"; return 1; }`;
}

/** Declares post phases. */
export function postPhases(...names) {
  const prompts = names.map((name) => `gen_${name}_prompt() { echo "Do the ${name} work."; }`);
  return [`POST_PHASES=(${names.join(" ")})`, ...prompts].join("\n");
}

/** Two cycles and a post phase. Each planner plans the first file that is missing. */
export const TWO_CYCLES = {
  top: postPhases("e2e"),
  objective: needs("2.txt"),
  agent: "on_plan() { if [ -e 1.txt ]; then write_plan 2; else write_plan 1; fi; }",
};

async function shownBy(running, expected) {
  const { code, stdout, stderr } = await running;
  assert.equal(code, expected, `exit ${code}, not ${expected}:\n${stdout}${stderr}`);
  return stdout + stderr;
}

/**
 * A project folder. Its agent is also on PATH under the name of each built-in one. Most tests have a
 * gate that always passes, so "Done" needs proof, as it does by default, only with `proof`.
 *
 * The agent keeps its notes in `home`, a temporary folder. With `isOutOfReach`, the project is where a
 * confined run cannot write, and so is the person's real home, `person`, which the agent has as $PERSON.
 */
export function project({ agent = "", files = {}, proof = false, isOutOfReach, ...regions } = {}) {
  const within = isOutOfReach ? OUT_OF_REACH : undefined;
  const folder = scratch({ "loop.sh": loopScript(regions), ...files }, { within });
  const home = scratch({ phases: "", pids: "" });
  const person = within ? scratch({}, { within }) : home;
  const script = `#!${BASH}\n${
    within ? `PERSON=$HOME HOME=${home.dir}\n` : ""
  }printf '%s\\n' "$@" >"$HOME/args"${AGENT}${agent}\nact\n`;
  home.write("bin/agent", script, { mode: 0o755 });
  for (const name of ["claude", "codex", "gemini", "agy", "opencode", "copilot", "pi"]) {
    Deno.symlinkSync("agent", home.path("bin", name));
  }
  // `elapse SECONDS` moves the clock of a hosted run on, from an agent or from a hook.
  home.write("bin/elapse", '#!/bin/sh\necho "$1" >>"$ELAPSED"\n', { mode: 0o755 });
  Deno.symlinkSync(BASH, home.path("bin/bash"));
  Deno.symlinkSync(PYTHON, home.path("bin/python3"));
  const PATH = `${home.path("bin")}:${Deno.env.get("PATH")}`;
  const options = (env) => ({
    cwd: folder.dir,
    clearEnv: true,
    env: {
      PATH,
      HOME: person.dir,
      ELAPSED: home.path("elapsed"),
      ...ENGINE_ENV,
      LOOP_AGENT: "agent",
      ...!proof && { LOOP_PROOF: "0" },
      ...env,
    },
  });
  // In a temporary folder the sandbox would refuse nothing, and it is slow to start.
  const hosted = isOutOfReach ? {} : { LOOP_SANDBOX: "0" };
  const lines = (text) => text.split("\n").filter(Boolean);
  const loop = {
    ...folder,
    home,
    person,
    /** Starts the script itself. */
    start: (args = ["custom"], env = {}) => start([BASH, "loop.sh", ...args], options(env)),
    shell: (command, env = {}) => run([BASH, "-c", command], options(env)),
    riffloop: (line, { cwd = folder.dir, env } = {}) =>
      host.riffloop(line, { ...options({ ...hosted, ...env }), cwd }),
    /** Runs the loop in the host, checks its exit code, and returns all that it printed. */
    exits: (expected, args = ["custom"], env = {}) =>
      shownBy(loop.riffloop(["loop", "run", ...args], { env }), expected),
    /** As `exits`, but by the script's own launcher, in real processes and real time. */
    scriptExits: (expected, args, env) => shownBy(loop.start(args, env).done, expected),
    /** Runs a loop whose agent kills the engine, which is its `$PPID`. */
    isKilled: (env) => loop.scriptExits(137, ["custom"], { LOOP_AGENT: "exec agent", ...env }),
    /** Starts the loop, and resolves once something in it has called `hang`. */
    async startUntilHung(args, env) {
      const started = loop.start(args, env);
      await until(() => home.has("hanging"));
      home.remove("hanging");
      return started;
    },
    phases: () => lines(home.read("phases")).join(" "),
    prompt: (call) => home.read(`prompt-${call}`),
    args: () => lines(home.read("args")),
    record: (type) =>
      lines(folder.read("working-records/loop.jsonl")).map((line) => JSON.parse(line))
        .filter((entry) => entry.type === type),
    /** The path of a file in the latest run's own folder. */
    stored: (name) => join(Deno.realPathSync(folder.path("working-records/loop.lock")), "..", name),
    outcomes: () => loop.record("call").map((call) => call.outcome),
    /** Those of the processes listed in `$HOME/pids` that still exist. */
    survivors: () => lines(home.read("pids")).map(Number).filter(isRunning),
    [Symbol.dispose]() {
      for (const it of new Set([folder, home, person])) it[Symbol.dispose]();
    },
  };
  return loop;
}

/**
 * Makes the project a git repository with everything committed. Automatic gc is off: after a large
 * commit it would run in the background, and outlive the test.
 */
export async function commitAll(loop) {
  const { code, stderr } = await loop.shell(`git init -q &&
    printf '[user]\\nname = Test\\nemail = test@example.com\\n[gc]\\nauto = 0\\n' >>.git/config &&
    git add -A && git commit -qm Start`);
  assert.equal(code, 0, stderr);
}
