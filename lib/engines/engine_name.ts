import { InputError } from "../errors.ts";
import { text } from "../files/fields.ts";
import type * as z from "../files/zod.ts";

/** The project's settings file, in which it can name engines of its own. */
export const CONFIG_FILE = "riffloop.yaml";

/** An engine as a person names it: `claude`, `ollama@qwen3:8b`, `manual:web`. */
interface EngineName {
  engine: string;
  label?: string;
  model?: string;
}

const WORD = String.raw`[a-z0-9][\w-]{0,39}`;
const MODEL = String.raw`\w[\w.:/@[\]-]{0,99}`;
const ENGINE_NAME = new RegExp(`^(${WORD})(?::(${WORD}))?(?:@(${MODEL}))?$`, "i");

/** What may follow the @ of `ENGINE@MODEL`. */
export const MODEL_NAME = new RegExp(`^${MODEL}$`);

// `--judge none` means no judge, and a riff round keeps judgement.json and merged.json beside
// each <engine>.json.
const RESERVED = ["none", "manual", "judgement", "merged"];

/** Splits an engine's name. No part can pass for a path or a flag. */
export function parseEngineName(name: string): EngineName {
  const [, engine, label, model] = ENGINE_NAME.exec(name.trim()) ?? [];
  if (!engine || (label && engine.toLowerCase() !== "manual")) {
    throw new InputError(
      `Cannot use engine "${name}": write ENGINE, ENGINE@MODEL or manual:LABEL, ` +
        "with letters, digits and dashes in ENGINE and LABEL",
    );
  }
  return { engine: engine.toLowerCase(), label: label?.toLowerCase(), model };
}

/** Whether a person, and not a program, answers for this engine. */
export function isManual(name: string): boolean {
  return parseEngineName(name).engine === "manual";
}

/** Why a new engine cannot have this lower-case name, if it cannot. */
export function nameProblem(name: string): string | undefined {
  if (RESERVED.includes(name)) return "is a reserved name; choose another";
  if (new RegExp(`^${WORD}$`).test(name)) return undefined;
  return "is not a usable name; use up to 40 letters, digits and dashes";
}

/** A setting that names an engine. Whether that engine exists matters only once it is asked. */
export const engineSetting: z.ZodType<string> = text().transform((name, context) => {
  try {
    const { engine, label, model } = parseEngineName(name);
    return engine + (label ? `:${label}` : "") + (model ? `@${model}` : "");
  } catch {
    context.addIssue(`must be ENGINE, ENGINE@MODEL or manual:LABEL, not "${name}"`);
    return name;
  }
});
