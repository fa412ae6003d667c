// The project of every frozen run, and how a run is packed into a fixture and taken out again.
import { join, resolve } from "node:path";
import { gitProject } from "../branch/project.ts";
import { filesIn } from "../support/project.ts";

const exists = (name) => `[ -e ${name}.txt ]\n`;
const C_TEST = exists("C");

/** Tasks A and B, and then C, which adds a test. The tests also want D, which takes a second cycle. */
export function frozenProject() {
  return gitProject({
    tasks: { A: [], B: [], C: ["A"] },
    objective: "sh tests/run.sh",
    proof: true,
    files: {
      "README.md": "Letters\n",
      "tests/a_test.sh": exists("A"),
      "tests/d_test.sh": exists("D"),
      "tests/run.sh": `eval "$BEFORE_TESTS"
        n=0 status=0
        for test in tests/*_test.sh; do
          n=$((n + 1))
          if sh "$test"; then echo "ok $n $test"; else echo "not ok $n $test"; status=1; fi
        done
        echo "1..$n"; exit $status\n`.replace(/^ {8}/gm, ""),
    },
    agent: `on_plan() {
        if [ -e A.txt ]; then echo '[{"id": "D", "title": "Write D", "passes": false}]'
        else cat ~/plan.json; fi >output/plan.json
        echo Planned.
      }
      build() {
        eval "$BEFORE_BUILD"
        [ $LOOP_TASK != C ] || { echo '${C_TEST}' >tests/c_test.sh; echo "Caveat: C is short."; }
        work
      }`,
  });
}

/** What a person can see of a run. `riffloop` runs a command line. */
export async function viewsOf(riffloop) {
  const view = async (name) => JSON.parse((await riffloop(`loop ${name} --json`)).stdout);
  return { status: await view("status"), report: await view("report"), logs: await view("logs") };
}

/** Starts the script again, and says what that called, committed and left in the checkout. */
export async function carryOn(loop, { branch, env }) {
  for (const name of ["phases", "calls"]) loop.home.write(name, "");
  const { code } = await loop.start(["custom"], env).done;
  const files = await loop.sh(
    `find . -type f | grep -vE '^./(.git|output|working-records|sessions)/' |
    grep -vx ./loop.sh | LC_ALL=C sort | xargs cksum`,
  );
  // Lanes finish in any order.
  return {
    exit: code,
    phases: loop.phases(),
    tasks: loop.calls().split(" ").sort().join(" "),
    commits: loop.has(".git") ? (await loop.commits(branch ?? "HEAD")).sort() : [],
    files: files.split("\n"),
  };
}

/** Packs the project, and what riffloop keeps under the home folder, with modes and times. */
export function pack(loop, archive) {
  return loop.sh(`mkdir -p ~/.local; rm -f .git/hooks/*.sample; ln -s "$PWD" ~/project
    tar -czf '${archive}' --format=posix --owner=0 --group=0 --numeric-owner -C ~ .local project/.`);
}

/** The project that is in `fixture`.tar.gz, in new folders, and what `fixture`.json says of it. */
export async function thaw(fixture) {
  const loop = await frozenProject();
  await loop.sh(`tar -xzf '${fixture}.tar.gz' --no-same-owner -C ~
    find . -mindepth 1 -delete; find ~/project -mindepth 1 -maxdepth 1 -exec mv {} . ';'`);

  const frozen = Deno.readTextFileSync(`${fixture}.json`);
  const { dir, home } = JSON.parse(frozen);
  const moved = (text) => text.replaceAll(dir, loop.dir).replaceAll(home, loop.home.dir);
  const files = [loop.dir, loop.home.path(".local")].flatMap((folder) =>
    Object.entries(filesIn(folder)).map(([name, text]) => {
      const path = join(folder, name);
      return { path, text, mtime: Deno.statSync(path).mtime.getTime() };
    })
  );
  for (const link of (await loop.sh("find . ~/.local -type l")).match(/.+/g) ?? []) {
    const path = resolve(loop.dir, link);
    const target = Deno.readLinkSync(path);
    Deno.removeSync(path);
    Deno.symlinkSync(moved(target), path);
  }
  // After a kill, riffloop compares a file's ctime, which cannot be set, with its own files' mtimes.
  // So the run is moved to the present.
  const age = Date.now() - Math.max(...files.map(({ mtime }) => mtime));
  for (const { path, text, mtime } of files) {
    if (moved(text) !== text) Deno.writeTextFileSync(path, moved(text));
    Deno.utimeSync(path, new Date(), new Date(mtime + age));
  }
  return Object.assign(loop, { frozen: JSON.parse(moved(frozen)) });
}
