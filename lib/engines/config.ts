import { join } from "node:path";
import { choice, isMapping, list, mapping, number, text } from "../files/fields.ts";
import { readOptionalText } from "../files/read_text.ts";
import { validate } from "../files/validate.ts";
import { parseYaml } from "../files/yaml.ts";
import * as z from "../files/zod.ts";
import { BUILT_IN_NAMES, BUILT_INS } from "./built_ins.ts";
import { CONFIG_FILE, engineSetting, MODEL_NAME, nameProblem } from "./engine_name.ts";

const DAY = 24 * 60 * 60;

/** A time limit. */
const seconds = number(z.number().positive().max(DAY));

const model = text().refine((name) => MODEL_NAME.test(name), "is not the name of a model");

const TYPES = [...BUILT_IN_NAMES, "openai"];

// A key may have been pasted into either of these, so no message repeats what they hold.
const url = text().refine(
  (address) => /^https?:\/\/[^\s/@?#]+(\/\S*)?$/i.test(address) && URL.canParse(address),
  "must be an address such as http://localhost:8080/v1, with no user or password in it",
);
const variable = text().refine(
  (name) => /^[a-z_]\w*$/i.test(name) && !/[^_]{17}/.test(name),
  "must be the name of a variable, such as MY_KEY with no $, and not the key itself",
);

const settingsSchema = mapping({
  command: list(z.string())
    .refine(([program]) => program, "needs a program, as in [python3, my_model.py]").optional()
    .describe("A program and its arguments. It reads the prompt on stdin and prints the reply."),
  type: choice(TYPES).optional()
    .describe("The built-in engine that this name runs, or openai for a chat-completions server."),
  url: url.optional().describe("For openai: the server's address, up to and including /v1."),
  key_env: variable.optional().describe("For openai: the environment variable that holds its key."),
  model: model.optional().describe("The model to use when the name has no @MODEL."),
  models: list(model).refine((models) => models.length, "needs at least one model").optional()
    .describe("For Gemini: full model names, in the order to try them."),
  timeout: seconds.optional().describe("Seconds that one call to this engine may take."),
});

/** One entry under `engines`. */
type EngineSettings = z.output<typeof settingsSchema>;

/** The `engines` of riffloop.yaml, by lower-case name. */
const enginesSchema = z.preprocess(
  tidyNames,
  z.record(z.string(), settingsSchema).superRefine((engines, context) => {
    for (const [name, settings] of Object.entries(engines)) {
      const message = name === name.toLowerCase()
        ? nameProblem(name) ?? settingsProblem(name, settings)
        : "is given twice; letter case does not tell engines apart";
      if (message) context.addIssue({ code: "custom", path: [name], message });
    }
  }),
);

function settingsProblem(name: string, settings: EngineSettings): string | undefined {
  const { command, type, url, key_env, model, models } = settings;
  if (command && type) return "has both command and type; keep one";
  if (model && models) return "has both model and models; keep one";
  if (type === "openai" && !url) return "needs a url, such as http://localhost:8080/v1";
  if (type !== "openai" && (url || key_env)) return "has url or key_env, which need type: openai";
  if (!command && !type && !BUILT_INS.has(name)) {
    return `needs a command, or a type (${TYPES.join(", ")})`;
  }
  if (models && (command || !BUILT_INS.get(type ?? name)?.withModels)) {
    return "has models, which only Gemini takes; use model";
  }
}

/** Lower-cases names, but leaves a second spelling of one as typed, so that it is refused. */
function tidyNames(value: unknown): unknown {
  if (!isMapping(value)) return value;
  const tidy = new Map<string, unknown>();
  for (const [typed, settings] of Object.entries(value)) {
    const name = typed.toLowerCase();
    tidy.set(tidy.has(name) || Object.hasOwn(value, name) ? typed : name, settings || {});
  }
  return Object.fromEntries(tidy);
}

const rally = mapping({
  host: engineSetting.optional().describe("The engine that serves and sums up."),
  backend: engineSetting.optional().describe("The engine that the host questions."),
  rounds: number(z.int()).optional().describe("How many rounds to play, from 1 to 6."),
});

// `claude, codex` is how --engines takes them, so people write it here too.
const names = z.preprocess(
  (value) => typeof value === "string" ? value.split(",") : value,
  list(engineSetting),
);

const riff = mapping({
  engines: names.optional().describe("The engines that brainstorm."),
  judge: engineSetting.optional().describe(
    "The engine that clusters and checks the ideas, or none.",
  ),
});

/** What riffloop.yaml may hold. */
export const configSchema = mapping({
  rally: rally.default(() => ({})).describe("Defaults for `riffloop rally`."),
  riff: riff.default(() => ({})).describe("Defaults for `riffloop riff`."),
  timeout: seconds.default(600).describe("Seconds that one call may take, retries included."),
  engines: enginesSchema.default(() => ({})).describe("Your engines, and settings for built-ins."),
});

/** A project's settings, with defaults filled in. */
export type Config = z.output<typeof configSchema>;

/** Reads the riffloop.yaml in `dir`. A missing or empty one gives the defaults. */
export function readConfig(dir: string): Config {
  const written = readOptionalText(join(dir, CONFIG_FILE));
  const settings = written && parseYaml(written, CONFIG_FILE);
  return validate(settings || {}, { schema: configSchema, action: `use ${CONFIG_FILE}` });
}
