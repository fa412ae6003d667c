// A repository whose gate runs the scripts in tests/, and an agent that does what a request says.
import { gitProject } from "../branch/project.ts";
import { assert } from "../support/testing.ts";

const CHECK = 'for test in tests/*.sh; do sh "$test" || exit 1; done';

/** A task whose check wants the file that the agent writes for it. */
export function task(id, more = {}) {
  return { id, title: `Write ${id}`, check_command: `test -e ${id}.txt`, ...more, passes: false };
}

/** Its checks pass from the start, so that "Done" needs proof. Each planner writes what `plans` last gave. */
export async function followed({ files, ...options } = {}) {
  const loop = await gitProject({
    proof: true,
    top: "LOOP_BRANCH=${LOOP_BRANCH-auto}",
    objective: "sh check.sh",
    files: { "check.sh": CHECK, "tests/true.sh": "true\n", ...files },
    ...options,
  });
  return Object.assign(loop, {
    plans: (tasks, rest) =>
      loop.home.write("plan.json", JSON.stringify({ ...rest, tasks }, null, 2)),
    /** Runs a command line, checks its exit code, and returns all that it printed. */
    async gives(expected, line, env) {
      const { code, stdout, stderr } = await loop.riffloop(line, { env });
      assert.equal(code, expected, `${line}: exit ${code}, not ${expected}:\n${stdout}${stderr}`);
      return stdout + stderr;
    },
    report: async (flags = "") => (await loop.riffloop(`loop report ${flags}`)).stdout,
    runs: async () => JSON.parse((await loop.riffloop("loop list --json")).stdout).runs,
    /** The prompt of the last call of a phase. */
    promptOf: (phase) => loop.prompt(loop.phases().split(" ").lastIndexOf(phase) + 1),
  });
}

/** The same, after a first run that wrote A.txt and is done. */
export async function finished(options, env) {
  const loop = await followed(options);
  loop.plans([task("A")]);
  await loop.exits(0, ["custom"], env);
  return loop;
}
