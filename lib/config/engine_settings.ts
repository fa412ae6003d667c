import { BUILT_IN_TYPES, isBuiltIn, MODEL_NAME, nameProblem } from "../engines/engine_name.ts";
import { choice, isMapping, list, mapping, number, text } from "../files/fields.ts";
import { z } from "../files/zod.ts";

const DAY = 24 * 60 * 60;

/** A time limit. */
export const seconds = number(z.number().positive().max(DAY));

const model = text().refine((name) => MODEL_NAME.test(name), "is not the name of a model");

const settingsSchema = mapping({
  command: list(z.string())
    .refine(([program]) => program, "needs a program, as in [python3, my_model.py]").optional()
    .describe("A program and its arguments. It reads the prompt on stdin and prints the reply."),
  type: choice(BUILT_IN_TYPES).optional().describe("The built-in engine that this name runs."),
  model: model.optional().describe("The model to use when the name has no @MODEL."),
  models: list(model).refine((models) => models.length, "needs at least one model").optional()
    .describe("For Gemini: full model names, in the order to try them."),
  timeout: seconds.optional().describe("Seconds that one call to this engine may take."),
});

/** One entry under `engines`. */
export type EngineSettings = z.output<typeof settingsSchema>;

/** The `engines` of riffloop.yaml, by lower-case name. */
export const enginesSchema = z.preprocess(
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
  const { command, type, model, models } = settings;
  if (command && type) return "has both command and type; keep one";
  if (model && models) return "has both model and models; keep one";
  if (!command && !type && !isBuiltIn(name)) {
    return `needs a command, or a type (${BUILT_IN_TYPES.join(", ")})`;
  }
  if (models && (command || (type ?? name) !== "gemini")) {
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
