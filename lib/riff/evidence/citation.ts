import * as z from "../../files/zod.ts";

/** Why a citation does not hold, as a card or a prompt says it. */
export const FAULTS = {
  "no file": "there is no such file, or git ignores it",
  "no line": "the file has no such line",
  "no quote": "the file does not hold the quote",
  "ambiguous": "several files have that name",
  "too many": "it comes after too many others to be looked up",
};

const citationSchema = z.object({
  /** The file that it was found in, or else the path as it was cited. */
  path: z.string(),
  line: z.int().optional(),
  quote: z.string().optional(),
  found: z.boolean(),
  fault: z.enum(Object.keys(FAULTS) as (keyof typeof FAULTS)[]).optional(),
  /** The context file that has it, if it was not found in the project. */
  context: z.string().optional(),
  /** The lines around it, each after its number. They are left out if the engines may not read them. */
  lines: z.array(z.string()).optional(),
  /** The commit that the project was at. The file may have had changes on top of that. */
  commit: z.string().optional(),
});

/** A place that was cited, and what riffloop found there. */
export type Citation = z.output<typeof citationSchema>;

/** The shape of `Findings`. */
export const findingsSchema = z.object({
  citations: z.array(citationSchema).optional(),
  /** Whether each of the other paths in the text exists. An idea may propose to create one. */
  paths: z.record(z.string(), z.boolean()).optional(),
});

/** What riffloop found when it looked up one idea or conclusion. */
export type CitationFindings = z.output<typeof findingsSchema>;

/** "src/keys.py:41", or only the path if no line is known. */
export function pathAndLine({ path, line }: Citation): string {
  return line === undefined ? path : `${path}:${line}`;
}
