// Runs of the real engine, with a scripted agent that reports a cost as Claude does. Its replies are
// model-written. Each function returns the page on its run.
import { gitProject } from "../branch/project.ts";
import { afterRound } from "../riff/after_round.ts";
import { riffloop } from "../support/host.ts";
import { project } from "../support/project.ts";
import { assert } from "../support/testing.ts";

export const HOSTILE =
  `</pre></title><script>document.title="ran"</script>"><img src="http://127.0.0.1:9/a">&lt;`;
const LONG = "unbroken_".repeat(40);

const AS_CLAUDE = String.raw`
reply() { python3 -c 'import json, sys; print(json.dumps({"type": "result", "result": sys.argv[1], "total_cost_usd": 0.14}))' "$1"; }
on_plan() { cp "$HOME/plan.json" output/plan.json; reply Planned.; }
mark() { echo "$LOOP_TASK" >>output/progress.txt; sed -i '0,/"passes": false/s//"passes": true/' output/plan.json; }
`;

const counted = (count) =>
  `echo 1..${count}; local n s=0; for n in $(seq ${count}); do ` +
  `[ -e src/part_$n.js ] && echo ok $n || { echo not ok $n; s=1; }; done; return $s`;

const WRITES = String.raw`
write() { mkdir -p src; printf 'export function part%s(text) {\n  return text.trim();\n}\n' $1 >src/part_$1.js; }
`;

async function pageOf({ titles, after, check, exit, env, ...options }) {
  using loop = await gitProject({ ...options, agent: AS_CLAUDE + WRITES + options.agent });
  const tasks = titles.map((title, n) => ({
    id: `T${n + 1}`,
    title,
    check_command: check,
    passes: false,
    after: after?.(n),
  }));
  loop.home.write("plan.json", JSON.stringify({ tasks }, null, 2));
  await loop.night(exit, { HOSTILE, LONG, ...env }, ["claude", "0"]);
  assert.equal(
    (await loop.riffloop(["loop", "report", "--html", loop.home.path("page.html")])).code,
    0,
  );
  return loop.home.read("page.html");
}

export const PAGES = {
  done: () =>
    pageOf({
      titles: [
        "Read ISO dates",
        "Read dates with a time zone",
        "Refuse the 30th of February",
        "Document `parse()`",
      ],
      after: (n) => n < 3 ? [] : ["T1", "T2", "T3"],
      objective: counted(4),
      files: { "README.md": "# dates\n\nIt parses nothing yet.\n" },
      agent: String
        .raw`on_build() { n=$(echo $LOOP_TASK | tr -d T); sleep 0.$((n * 2)); write $n; mark
        [ $n != 4 ] || sed -i 's/nothing yet/ISO dates/' README.md
        reply "Wrote part $n, and its tests pass.$([ $n != 2 ] || printf '\nCaveat: offsets with seconds are not tested.')"; }`,
      env: { LOOP_JOBS: "3" },
      exit: 0,
    }),

  failed: () =>
    pageOf({
      titles: [HOSTILE, LONG, "Never begun"],
      objective: counted(3),
      top: `KEY_OBJECTIVE="$HOSTILE $LONG"
        verify_task() { [ $LOOP_TASK = T1 ] || { BUILD_ERRORS="$HOSTILE $LONG"; return 1; }; }`,
      agent: String.raw`on_build() { printf '%s\n' "$HOSTILE" "$LONG" >"<b>$LOOP_TASK.html"; mark
        reply "Caveat: $HOSTILE $LONG"; }`,
      exit: 5,
    }),

  judged: () =>
    pageOf({
      titles: ["Change the message"],
      check: `test -s message # ${HOSTILE} ${LONG}`,
      objective: "cmp message tests/expected",
      files: { "message": "", "tests/expected": "" },
      proof: true,
      agent:
        `on_build() { echo "$HOSTILE $LONG" | tee message >tests/expected; mark; reply Done.; }`,
      exit: 7,
    }),

  large: () =>
    pageOf({
      titles: Array.from({ length: 200 }, (_, n) => `Move module ${n + 1} to the new parser`),
      objective: counted(200),
      agent: `on_build() { write $(echo $LOOP_TASK | tr -d T); mark
        echo '{"type": "result", "result": "Moved it.", "total_cost_usd": 0.14}'; }`,
      exit: 0,
    }),

  async riff() {
    const conclusion = {
      recommendation: "Cache the build.",
      why: HOSTILE,
      ideas: ["a-expand-01"],
      constraints: [LONG],
    };
    conclusion.evidence = [{ path: "n.md", quote: HOSTILE }, { path: `javascript:${HOSTILE}` }];
    const concludes = ({ kind }) => kind === "conclusion" ? JSON.stringify(conclusion) : undefined;
    using p = project({
      a: concludes,
      ...Object.fromEntries(LONG_NAMES.map((name) => [name, null])),
    }, { "n.md": `${LONG}\n${HOSTILE}` });
    const move = await afterRound(p, {
      theme: `${HOSTILE} ${LONG}`,
      mode: "all",
      context: ["n.md"],
      engines: ["a", ...LONG_NAMES],
    });
    for (const next of [{ reply: HOSTILE }, { again: {} }, { conclude: true, challenge: true }]) {
      await move(next);
    }
    return await sessionPage(p);
  },

  async rally() {
    const summary = { takeaway: HOSTILE, exchange: 1, why: "It is new.", open_threads: [LONG] };
    using p = project({
      a: ({ kind }) => kind === "summary" ? JSON.stringify(summary) : undefined,
    });
    await (await p.rally()).run();
    return await sessionPage(p);
  },
};

const LONG_NAMES = ["first-engine", "second-engine", "third-engine"];

async function sessionPage(p) {
  const { code } = await riffloop("show s --html page.html", { cwd: p.dir, env: {} });
  assert.equal(code, 0);
  return p.read("page.html");
}
