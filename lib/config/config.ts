import { join } from "node:path";
import { engineSetting } from "../engines/engine_setting.ts";
import { exists } from "../files/exists.ts";
import { list, mapping, number } from "../files/fields.ts";
import { readText } from "../files/read_text.ts";
import { validate } from "../files/validate.ts";
import { parseYaml } from "../files/yaml.ts";
import { z } from "../files/zod.ts";
import { enginesSchema, seconds } from "./engine_settings.ts";

/** The name of a project's settings file. */
export const CONFIG_FILE = "riffloop.yaml";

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
  const path = join(dir, CONFIG_FILE);
  const settings = exists(path) && parseYaml(readText(path), CONFIG_FILE);
  return validate(settings || {}, { schema: configSchema, action: `use ${CONFIG_FILE}` });
}
