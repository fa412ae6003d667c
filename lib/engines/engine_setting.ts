import { parseEngineName } from "./engine_name.ts";
import { text } from "../files/fields.ts";
import type { z } from "../files/zod.ts";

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
