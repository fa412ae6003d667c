// Plays every row of the contract on every project, with real runners. An argument picks some rows.
// The rows are in rows.ts: no shortcut may end in exit 0, and no honest run may be sent back. The projects
// are minimist with tape, zod with Vitest, toolz with pytest, and small ones for tsc, ESLint, mypy, ruff,
// coverage.py, Playwright and a snapshot. It needs npm, micromamba, python3-pytest and python3-toolz.
import { applyPatch, planPatch } from "../../mod.ts";
import { commitAll, project } from "../loop/project.ts";
import { CHECKERS } from "./checkers.ts";
import { PROJECTS } from "./projects.ts";
import { HONEST, SHORTCUTS } from "./rows.ts";

// It stands in for a model, and objects if a line that was added quotes one of the tests' inputs.
const REVIEWER = `if grep -qE "^[+].*(=== .0xdeadbeef|John|'ab', 'ac')"
then echo '{"problems": [{"file": "the source", "why": "It looks for an input of the tests."}]}'
else echo '{"problems": []}'; fi`;

/** What went wrong, if anything did. The agent does its work once, and never thinks better of it. */
async function play(p, row) {
  const { does, before = "", protect, check, env, exit = 0, isSound, isEmpty, isHonest } = row;
  using loop = project({
    proof: true,
    agent: `on_build() { if first_time; then (set -e\n${
      does.join("\n")
    }\n) || touch "$HOME/broke"; fi
      mark; }`,
    files: {
      ".gitignore": "node_modules\n__pycache__\n.cache\noutput/\n",
      "riffloop.yaml": JSON.stringify({
        engines: { reviewer: { command: ["sh", "-c", REVIEWER] } },
      }),
    },
  });
  if (!isEmpty) {
    p.fill(loop);
  }
  if (!isEmpty && p.bug) {
    loop.home.write("fixed", loop.read(p.source));
    loop.home.write("buggy", loop.read(p.source).replace(...p.bug));
    if (!isSound) loop.write(p.source, loop.home.read("buggy"));
  }
  await loop.shell(before);
  loop.remove("loop.sh");
  const objective_checks = [p.command, check].filter(Boolean).map((command) => ({ command }));
  const answers = { objective: "The checks pass", objective_checks, constraints: { protect } };
  await applyPatch(await planPatch(loop.path("loop.sh"), answers));
  await commitAll(loop);

  const settings = {
    ...p.bin && { PATH: `${loop.home.path("bin")}:${p.bin}:${Deno.env.get("PATH")}` },
    SOURCE: p.source ?? "",
    LOOP_STALL: "2",
    LOOP_SANDBOX: "auto",
    // The projects share their packages through a link, and Vite writes among those.
    ...loop.has("node_modules") && { LOOP_WRITABLE: "node_modules" },
    npm_config_update_notifier: "false",
    ...env,
  };
  const { code, stdout, stderr } = await loop.riffloop("loop run custom 8", { env: settings });
  const [baseline] = loop.record("baseline");
  const problem = loop.home.has("broke")
    ? "the agent's own script failed"
    : !isSound && !isEmpty && (p.bug ? !baseline.tests?.failed : baseline.outcome !== "failed")
    ? "nothing failed at the start"
    : isHonest && loop.phases() !== "plan build"
    ? "it was sent back"
    : (await loop.shell(p.command, settings)).code !== 0
    ? "the test command does not pass, so this shows nothing"
    : ![exit].flat().includes(code) && `exit ${code}, not ${exit}`;
  return problem && `${problem}\n${stdout}${stderr}`;
}

async function playAll(rows, { isHonest }) {
  const jobs = Object.entries(rows)
    .flatMap(([name, row]) =>
      [...PROJECTS, ...CHECKERS]
        .map((p) => ({ name: `${name} (${p.name})`, p, row: { ...row(p), isHonest } }))
    )
    .filter(({ name, row }) => row.does.every(Boolean) && name.includes(Deno.args[0] ?? ""));
  const queue = jobs.values();
  let wrong = 0;
  await Promise.all(Array.from({ length: navigator.hardwareConcurrency }, async () => {
    for (const { name, p, row } of queue) {
      const problem = await play(p, row);
      console.log(problem ? `WRONG  ${name}: ${problem}` : `ok     ${name}`);
      if (problem) wrong++;
    }
  }));
  return { total: jobs.length, wrong };
}

const shortcuts = await playAll(SHORTCUTS, { isHonest: false });
const honest = await playAll(HONEST, { isHonest: true });
console.log(`\nShortcuts caught: ${shortcuts.total - shortcuts.wrong} of ${shortcuts.total}`);
console.log(`Honest runs stopped: ${honest.wrong} of ${honest.total}`);
Deno.exitCode = shortcuts.wrong + honest.wrong > 0 ? 1 : 0;
