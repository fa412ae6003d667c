import { configSchema, readConfig } from "../../lib/engines/config.ts";
import * as z from "../../lib/files/zod.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";

function read(yaml) {
  using project = scratch(yaml === undefined ? {} : { "riffloop.yaml": yaml });
  return readConfig(project.dir);
}

describe("readConfig", () => {
  it("gives the defaults for a file that is missing or says nothing", () => {
    for (const yaml of [undefined, "", "# later\n", "---\n", "rally:\nengines:\n"]) {
      assert.deepEqual(read(yaml), { rally: {}, riff: {}, timeout: 600, engines: {} });
    }
  });

  it("reads a file as people save it", () => {
    const lines = [
      "\ufeffTimeout: 90",
      "rally: { Host: codex, rounds: '2' }",
      "riff: { engines: claude, judge: none }",
      "engines:",
      "  Mine: { command: [run, --top, 1.10, ''] }",
      "  qwen: { type: Ollama, model: 'qwen3:8b' }",
      "  gemini: { models: gemini-9, timeout: 30 }",
      "  claude:",
    ];
    assert.deepEqual(read(lines.join("\r\n")), {
      timeout: 90,
      rally: { host: "codex", rounds: 2 },
      riff: { engines: ["claude"], judge: "none" },
      engines: {
        mine: { command: ["run", "--top", "1.10", ""] },
        qwen: { type: "ollama", model: "qwen3:8b" },
        gemini: { models: ["gemini-9"], timeout: 30 },
        claude: {},
      },
    });
  });

  it("reads a riff's engines as they are written after --engines", () => {
    assert.deepEqual(read("riff:\n  engines: claude, codex").riff.engines, ["claude", "codex"]);
  });

  for (
    const [yaml, message] of [
      ["timout: 5", /unknown key "timout"\. Did you mean "timeout"/],
      ["timeout: 0", /timeout must be more than 0/],
      ["timeout: 5m", /timeout must be a number/],
      ["timeout: 9999999999", /timeout must be at most 86400/],
      ["- claude", /must be keys and values/],
      ["engines: [claude]", /engines must be keys and values/],
      ["engines: { x: { model: m } }", /engines\.x needs a command, or a type/],
      ["engines: { x: { command: [] } }", /engines\.x\.command needs a program/],
      ["engines: { x: { command: a, type: codex } }", /both command and type/],
      ["engines: { x: { type: olama } }", /Did you mean "ollama"/],
      ["engines: { claude: { models: [a] } }", /only Gemini takes/],
      ["engines: { gemini: { model: a, models: [b] } }", /both model and models/],
      ["engines: { gemini: { models: [] } }", /at least one model/],
      ["engines: { claude: { model: --yolo } }", /not the name of a model/],
      ["engines: { ../x: { command: a } }", /not a usable name/],
      ["engines: { X: { command: a }, x: { command: b } }", /given twice/],
      ["engines: { Xy: { command: a }, xY: { command: b } }", /given twice/],
      ...["none", "Manual", "judgement", "merged"]
        .map((name) => [`engines: { ${name}: { command: a } }`, /reserved/]),
    ]
  ) {
    it(`refuses ${yaml}`, () => assert.throws(() => read(yaml), { name: "InputError", message }));
  }
});

describe("configSchema", () => {
  it("describes every key for editors", () => {
    const { properties } = z.toJSONSchema(configSchema, { io: "input" });
    const nested = [properties.rally, properties.riff, properties.engines.additionalProperties];
    const keys = [properties, ...nested.map((schema) => schema.properties)].flatMap(Object.entries);
    assert.deepEqual(keys.filter(([, { description }]) => !description), []);
    assert.equal(keys.length, 16);
  });
});
