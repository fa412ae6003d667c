import * as fc from "fast-check";
import { parse } from "unbash";
import { answersSchema, parseAnswers } from "../../lib/interview/answers/answers.ts";
import { formatYaml } from "../../lib/files/yaml.ts";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { FULL, LEAST, looprinter, project, SEARCH, template } from "./project.ts";

const BLANKS = { template, looprinter };
const anyShape = fc.constantFrom(...Object.keys(BLANKS));

const TRAPS = [
  ..."'\"`\\$!#&|;<>(){}[]*?~%=- \t\n“’",
  ..."$(touch ran)|`touch ran`|'; touch ran; '|\"; touch ran; \"|${x:=$(touch ran)}|$&".split("|"),
  ..."\nPROMPT_EOF\n|\nPROMPT_EOF_2\n|\nEOF\n|\n}\n|\\\n|\\n|%s|-e|한글|🙂|none".split("|"),
  "\n# SETUP\n",
  "\n  # <<< from the interview\n",
  "\n# riffloop fingerprint verify 00000000 00000000\n",
];
const piece = fc.oneof(fc.constantFrom(...TRAPS), fc.string({ unit: "grapheme", maxLength: 2 }));
const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""))
  .filter((it) => it.trim() !== "");
const name = text.map((it) => it.replace(/[\n\t/]/g, "").trim() + "_");

const anyAnswers = fc.record({
  objective: text,
  objective_checks: fc.tuple(
    fc.record({ file: name, contains: fc.tuple(text) }),
    fc.record({ signal: name }),
    fc.record({ count: name, path: name, at_least: fc.constant(1) }),
  ),
  deliverables: fc.tuple(fc.record({ path: name, format: text })),
  cycle_checks: fc.tuple(fc.record({ syntax: name.map((it) => `${it}.sh`) })),
  constraints: fc.record({ protect: fc.tuple(name), tools: fc.tuple(text), notes: fc.tuple(text) }),
  post_phases: fc.tuple(fc.record({ name: fc.constant("e2e"), task: text })),
}).map((typed) => answersSchema.safeParse(typed).data).filter(Boolean);

const HELPERS = [
  "# SETUP the db, and don't forget }",
  "",
  "function helper_N {\n  case $1 in a) echo '}' ;; (b|c) : ;; esac\n}",
  "helper_N() (\n  cat <<-END\n\t}\n\t# VERIFY\n\tverify() {\n\tEND\n)",
  "helper_N() {\n# PROMPTS\n  local a=(1 '2)')\n  for ((i = 0; i < 2; i++)); do a+=($i); done\n}",
  "TEXT_N='\nKEY_OBJECTIVE=x\n# ENGINE\n'",
  "TEXT_N=$(cat <<'X'\n) verify_objective() { 한글 🙂\nX\n)",
  "if [[ a =~ ^(a|b)$ ]]; then : $'\\''; fi",
  'while read -r line; do :; done < <(echo "$(echo \'"\')") # {',
  ": one \\\n  two",
];
const anyHelpers = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...HELPERS)), { maxLength: 8 });

const commandsOf = (script) => parse(script).commands;
const GENERATED = /^(KEY_OBJECTIVE=|PROTECTED_PATHS=|POST_PHASES=|gen_\w+\(|verify_objective\()/;

/** Puts helper code above some of the editable symbols, which an independent parser finds. */
function withHelpers(script, helpers) {
  const [first, last] = [script.search(/^KEY_OBJECTIVE=/m), script.search(/^# SETUP/m)];
  const places = commandsOf(script).map(({ pos }) => pos).filter((at) => at >= first && at < last);
  return helpers.map((
    [pick, code],
    n,
  ) => [places[pick % places.length], code.replace("_N", `_${n}`)])
    .sort(([a], [b]) => b - a)
    .reduce((result, [at, code]) => `${result.slice(0, at)}${code}\n${result.slice(at)}`, script);
}

/** The script without what an interview may write. */
function untouchable(script) {
  const cuts = commandsOf(script).filter(({ pos }) => GENERATED.test(script.slice(pos, pos + 40)));
  return cuts.reduceRight((rest, { pos, end }) => rest.slice(0, pos) + rest.slice(end), script)
    .replace(/^ *# >>> from the interview\n[^]*?# <<< from the interview\n/gm, "")
    .replace(/^ *# riffloop fingerprint .*\n/gm, "");
}

describe("for any text in the answers", () => {
  it("YAML gives the same answers back", () => {
    const same = (answers) => assert.deepEqual(parseAnswers(formatYaml(answers), "a"), answers);
    fc.assert(fc.property(anyAnswers, same), { ...SEARCH, numRuns: SEARCH.numRuns * 10 });
  });

  it("the text comes out of loop.sh as it went in, and none of it runs", async () => {
    await fc.assert(
      fc.asyncProperty(anyShape, anyAnswers, async (shape, answers) => {
        using folder = project({ "loop.sh": BLANKS[shape] });
        await folder.interview(answers);
        const { objective, objective_checks, deliverables: [deliverable], constraints } = answers;
        const [{ file, contains }, { signal }, { count }] = objective_checks;
        const [plan, build, e2e, errors, gaps, paths] = (await folder.call(`
        for phase in plan build e2e; do gen_\${phase}_prompt; printf '\\0'; done
        verify >/dev/null || verify_objective || :
        printf '%s\\0' "$BUILD_ERRORS" "$OBJECTIVE_GAP" "\${PROTECTED_PATHS[@]}"`)).split("\0");
        const has = (output, ...texts) =>
          texts.forEach((it) => assert.ok(output.includes(it), `${it} is not in ${output}`));

        has(plan, objective.replace(/[.。]$/, ""), deliverable.path, deliverable.format);
        has(build, ...Object.values(constraints).flat());
        has(e2e, `\n${answers.post_phases[0].task}\n`);
        has(
          errors,
          `${deliverable.path} is missing`,
          `${answers.cycle_checks[0].syntax} is missing`,
        );
        has(gaps, `${file} is missing`, signal, `${count} is missing`);
        assert.equal(paths, shape === "template" ? constraints.protect[0] : "");

        if (new Set([file, signal, count]).size === 3) {
          const json = objective_checks[2].path.replace(/^\$\./, "").split(".").filter(Boolean)
            .reduceRight((inner, key) => ({ [key]: inner }), [1]);
          const files = { [file]: `${contains[0]}\n`, [signal]: "", [count]: JSON.stringify(json) };
          for (const [name, content] of Object.entries(files)) folder.write(name, content);
          assert.equal(await folder.gate(), "passes");
        }
        assert.ok(!folder.has("ran"));
        assert.ok(!(await planPatch(folder.file, answers)).changed);
      }),
      SEARCH,
    );
  });
});

describe("for any helper code between the symbols", () => {
  it("every byte outside the edited symbols stays, and the gate works", async () => {
    await fc.assert(
      fc.asyncProperty(anyShape, anyHelpers, anyAnswers, async (shape, code, any) => {
        const edited = withHelpers(BLANKS[shape], code);
        using folder = project({ "loop.sh": edited });
        const direct = await planPatch(folder.file, LEAST);
        assert.equal(untouchable(direct.after), untouchable(edited));

        for (const answers of [any, FULL, LEAST]) await folder.interview(answers);
        assert.equal(folder.script(), direct.after);
        assert.equal(await folder.gate(), "report.md is missing");
      }),
      { ...SEARCH, numRuns: SEARCH.numRuns / 2 },
    );
  });
});
