// What sessions cost in calls and in prompt size, and what a hostile reply costs to read.
import { LIMITS } from "../../lib/files/limits.ts";
import { parseYaml } from "../../lib/files/yaml.ts";
import { parseTurn } from "../../lib/rally/parse_turn.ts";
import { findJson } from "../../lib/text/find_json.ts";
import { project } from "../support/project.ts";
import { RIFFLOOP, run } from "../support/run.ts";
import { medians, ratio } from "./measure.ts";

async function calls(work, { start, expected }) {
  using p = project();
  const session = await start(p);
  await session.step();
  await session.run();
  await session.run();
  const ok = p.calls.length === expected;
  return {
    work: `${work}, stepped, resumed and run again`,
    measured: `${p.calls.length} calls`,
    target: `${expected}`,
    ok,
  };
}

async function promptSize() {
  const long = (mark) => `${mark} ${crypto.randomUUID()} `.repeat(20);
  const ideas = () => JSON.stringify([1, 2, 3, 4].map(() => ({ idea_text: long("idea") })));
  const script = ({ kind }) => ({ ideas: ideas(), talk: long("talk").repeat(5) })[kind];
  using p = project({ a: script, b: script });
  const riff = await p.riff();
  const move = (_, n) => n % 3 === 2 ? { again: { mode: "expand" } } : { reply: `Reply ${n}` };
  p.write("sessions/s/dialogue.json", JSON.stringify(Array.from({ length: 49 }, move)));
  await riff.run();
  const size = (turn) =>
    p.read(`sessions/s/calls/turn-${turn}.prompt.md`).replace(/^- The person said.*\n/gm, "")
      .length;
  const measured = `${(size(50) / size(20)).toFixed(2)}× (${size(50)} and ${size(20)} characters)`;
  const ok = size(50) <= 1.05 * size(20);
  return {
    work: "a riff's prompt at turn 50, against turn 20, besides the person's words",
    measured,
    target: "at most 1.05×",
    ok,
  };
}

async function riffOf(rounds) {
  const words = Array.from({ length: 400 }, (_, n) => `word${n}`);
  let seed = 1;
  const word = () => words[(seed = seed * 48271 % 2147483647) % words.length];
  const idea = () => ({ idea_text: Array.from({ length: 20 }, word).join(" ") });
  const script = ({ kind }) =>
    kind === "ideas" ? JSON.stringify([1, 2, 3, 4].map(idea)) : undefined;
  const p = project({ a: script, b: script, c: script });
  const riff = await p.riff({ engines: [..."abc"] });
  const moves = Array.from({ length: rounds - 1 }, () => ({ again: { mode: "expand" } }));
  p.write("sessions/s/dialogue.json", JSON.stringify(moves));
  if ((await riff.run()).result.turns.length !== rounds) throw new Error("The riff is cut short");
  return p;
}

async function replay() {
  using long = await riffOf(200);
  using short = await riffOf(25);
  const jobs = [long, short].map(({ dir }) => async () => {
    const { code, stderr } = await run([...RIFFLOOP, "show", "s"], { cwd: dir });
    if (code !== 0) throw new Error(stderr);
  });
  return ratio(
    "show after 200 rounds of 3 engines, against 25",
    await medians(jobs, { rounds: 5 }),
    8,
  );
}

async function manyKeys() {
  const read = (count) => {
    const yaml = Array.from({ length: count }, (_, n) => `key${n}: x`).join("\n");
    return () => parseYaml(yaml, "keys.yaml");
  };
  const times = await medians([read(60_000), read(6000)], { rounds: 3 });
  return ratio("reading YAML with 60,000 keys, against a tenth of that", times, 30);
}

async function hostileReplies() {
  const pieces = ['{"', "[{", '{"a":', " ", "*", "`", "```\n", "ANSWER:\n", "#\t"];
  const read = (size) => () => {
    for (const piece of pieces) {
      const reply = piece.repeat(size / piece.length);
      parseTurn(reply);
      findJson(reply);
    }
  };
  const times = await medians([read(LIMITS.reply), read(LIMITS.reply / 10)], { rounds: 3 });
  return ratio("parsing hostile replies of 2 MiB, against a tenth of that", times, 30);
}

export default async function () {
  return [
    await calls("a rally of 3 rounds", { start: (p) => p.rally(), expected: 2 * 3 + 1 }),
    await calls("a riff round of 3 engines", {
      start: (p) => p.riff({ engines: [..."abc"] }),
      expected: 3 + 1,
    }),
    await calls("that round and a conclusion", {
      async start(p) {
        const riff = await p.riff({ engines: [..."abc"] });
        p.write("sessions/s/dialogue.json", '[{"conclude": true}]');
        return riff;
      },
      expected: 3 + 1 + 1,
    }),
    await promptSize(),
    await replay(),
    await manyKeys(),
    await hostileReplies(),
  ];
}
