// Generates the JSON Schemas that let an editor complete answers.yaml and riffloop.yaml.
import { join } from "node:path";
import { answersSchema } from "../lib/interview/answers/answers.ts";
import { configSchema } from "../lib/engines/config.ts";
import { formatJson } from "../lib/files/json.ts";
import { writeText } from "../lib/files/write_text.ts";
import * as z from "../lib/files/zod.ts";
import { ROOT } from "./bundle.ts";

/** The text of each schema, by its path in the repository. */
export const SCHEMAS = {
  "schemas/answers.schema.json": editorSchema(answersSchema),
  "schemas/riffloop.schema.json": editorSchema(configSchema),
};

function editorSchema(schema: z.ZodType): string {
  return formatJson(z.toJSONSchema(schema, { io: "input", target: "draft-7" }));
}

if (import.meta.main) {
  for (const [path, text] of Object.entries(SCHEMAS)) writeText(join(ROOT, path), text);
}
