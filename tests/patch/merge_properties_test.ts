// Hand edits and changed answers take turns on a script that has no session. Check `n` passes if the
// file `n` exists, and a model of what each side has asked for says which checks must stand.
import * as fc from "fast-check";
import { parse } from "unbash";
import { planPatch } from "../../lib/interview/patch/plan_patch.ts";
import { readBackFile } from "../../lib/interview/patch/read_back.ts";
import { PatchConflict } from "../../lib/loop_script/patch/patch_conflict.ts";
import { assert, it } from "../support/testing.ts";
import { looprinter, project, SEARCH, template } from "./project.ts";

const GENERATED = [
  (n) => ({ command: `test -e ${n}` }),
  (n) => ({ command: `[ -e ${n} ] && true` }),
  (n) => ({ file: n, contains: ["x"] }),
  (n) => ({ signal: n }),
  (n) => ({ custom: `seen=1\nif [ ! -e ${n} ]; then\n  gaps+=("no ${n}")\nfi` }),
];
const BY_HAND = [
  (n) => `[ -e ${n} ] || gaps+=("no ${n}")`,
  (n) => `test -e ${n} || gaps+=("This command must exit 0: test -e ${n}")`,
  (n) => `if ! ls ${n}\nthen gaps+=('}') # ${n}\nfi`,
  (n) => `[ -e ${n} ] || { OBJECTIVE_GAP=no; return 1; }`,
  (n) => `grep -q x - ${n} <<'END' && [ -e ${n} ] || gaps+=(no)\n  # x\nEND`,
];

const pick = (items, index) => items[index % items.length];
const nameIn = (text) => /\bn\d+\b/.exec(text)?.[0];

/** The gate's statements, as an independent parser finds them. The last three are its report. */
function gateOf(script) {
  const gate = parse(script).commands.find(({ pos }) =>
    script.startsWith("verify_objective(", pos)
  );
  const statements = gate.command.body.body.commands.map(({ pos, end }) => ({
    pos,
    end,
    text: script.slice(pos, end),
  }));
  return { ...gate, checks: statements.slice(1, -3), report: statements.at(-3) };
}

class Model {
  answers = new Map([["n0", GENERATED[0]("n0")]]);
  standing = new Set(["n0"]);
  /** By the name of a generated check, the name that a person has changed it to. */
  changed = new Map();
  texts = [];
  names = ["n0"];

  constructor(folder) {
    this.folder = folder;
  }

  fresh() {
    this.names.push(`n${this.names.length}`);
    return this.names.at(-1);
  }

  /** Puts lines above one of the gate's checks, or above its report. */
  insert(lines, place) {
    this.folder.edit("loop.sh", (script) => {
      const { checks, report } = gateOf(script);
      // The second statement of a custom check is not a place between checks.
      const places = [...checks.filter(({ text }) => !text.startsWith("if [ !")), report];
      const at = script.lastIndexOf("\n", pick(places, place).pos) + 1;
      return `${script.slice(0, at)}${lines}\n${script.slice(at)}`;
    });
  }

  /** One of the answers' checks that is still as it was written, on one line. */
  oneLiner(index) {
    const script = this.folder.script();
    return pick(
      gateOf(script).checks.filter(({ text }) =>
        /^(test|bash|\[\[) /.test(text) && this.answers.has(nameIn(text))
      ),
      index,
    );
  }

  async interview(answers, { seen, side }) {
    const given = { objective: "Ship", objective_checks: answers };
    const settled = {};
    const error = await planPatch(this.folder.file, given, { seen }).catch((error) => error);
    for (const { id, mine, isItem } of error instanceof PatchConflict ? error.conflicts : []) {
      assert.ok(isItem, `the whole gate is in conflict:\n${mine}`);
      settled[id] = side;
      if (side === "answers") this.standing.delete(nameIn(mine));
    }
    await this.folder.interview(given, { seen, settled });
    return Object.keys(settled).length;
  }
}

const STEPS = {
  "add a check"(model, [kind, place]) {
    const name = model.fresh();
    model.insert(pick(BY_HAND, kind)(name), place);
    model.standing.add(name);
  },
  "add a comment"(model, [line]) {
    const comment = `# note ${model.texts.length}, isn't "it" }`;
    model.texts.push(comment);
    model.folder.edit("loop.sh", (script) => {
      const { pos, end } = gateOf(script);
      const lines = script.slice(pos, end).split("\n");
      const places = [...lines.keys()].filter((at) =>
        lines[at] !== "END" && lines[at + 1] !== "END"
      );
      const at = pick(places.slice(0, -1), line);
      lines[at] += line % 2 || lines[at].includes("<<") ? ` ${comment}` : `\n${comment}`;
      return script.slice(0, pos) + lines.join("\n") + script.slice(end);
    });
  },
  "indent anew"(model, [unit]) {
    model.folder.edit("loop.sh", (script) => {
      const { pos, end } = gateOf(script);
      const code = script.slice(pos, end).replace(
        /^[ \t]+(?!.*# x$)/gm,
        (lead) => pick(["\t", " ", "   "], unit).repeat(lead.length % 4 + 1),
      );
      return script.slice(0, pos) + code + script.slice(end);
    });
  },
  "add a function"(model, [place]) {
    const [name, helper] = [model.fresh(), `helper_${model.names.length}`];
    model.texts.push(`${helper}() { [ -e ${name} ]; }`);
    model.folder.replace(/^verify_objective\(\)/m, `${model.texts.at(-1)}\n<old>`);
    model.insert(`${helper} || gaps+=("no ${name}")`, place);
    model.standing.add(name);
  },
  "change a check"(model, [index]) {
    const check = model.oneLiner(index);
    if (!check) return;
    const [old, name] = [nameIn(check.text), model.fresh()];
    model.folder.replace(check.text, check.text.replaceAll(old, name));
    model.standing.delete(old);
    model.standing.add(name);
    model.changed.set(old, name);
  },
  async "change the answers"(model, [kind, dropped, side]) {
    const [name, old] = [model.fresh(), dropped % 3 && pick([...model.answers.keys()], dropped)];
    model.answers.set(name, pick(GENERATED, kind)(name)).delete(old);
    model.standing.add(name).delete(old);
    const conflicts = await model.interview([...model.answers.values()], {
      side: pick(["answers", "both"], side),
    });
    assert.equal(conflicts, Number(model.changed.delete(old)), "only a real conflict is shown");
  },
  async "answer from what is read back"(model, [kind]) {
    const name = model.fresh();
    const { answers: seen } = readBackFile(model.folder.file);
    for (const old of model.changed.keys()) model.answers.delete(old);
    model.changed.clear();
    model.answers.set(name, pick(GENERATED, kind)(name));
    model.standing.add(name);
    const checks = [...seen.objective_checks ?? [], model.answers.get(name)];
    assert.equal(await model.interview(checks, { seen }), 0);
  },
};

const anyStep = fc.tuple(
  fc.constantFrom(...Object.keys(STEPS), "change the answers"),
  fc.array(fc.nat(999), { minLength: 3, maxLength: 3 }),
);

it("no hand edit is lost unless a conflict shows it, and each check can fail the gate", async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(template, looprinter),
      fc.array(anyStep, { minLength: 6, maxLength: 10 }),
      async (blank, steps) => {
        using folder = project({ "loop.sh": blank });
        const model = new Model(folder);
        await model.interview([...model.answers.values()], {});
        for (const [step, numbers] of [...steps, ["change the answers", [0, 1, 0]]]) {
          await STEPS[step](model, numbers);
          const script = folder.script();
          assert.deepEqual(parse(script).errors ?? [], []);
          assert.deepEqual(model.texts.filter((text) => !script.includes(text)), [], script);
          const needed = await folder.call(`set +e; names="${model.names.join(" ")}"
            for name in $names; do echo x >$name; done
            verify_objective &>/dev/null || echo fails
            for name in $names; do rm $name; verify_objective &>/dev/null || echo $name; echo x >$name; done`);
          assert.deepEqual(new Set(needed.match(/.+/g)), model.standing, `${step}\n${script}`);
        }
        assert.ok(!folder.has("sessions"));
      },
    ),
    { ...SEARCH, numRuns: SEARCH.numRuns / 2 },
  );
});
