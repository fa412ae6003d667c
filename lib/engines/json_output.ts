import { z } from "../files/zod.ts";

/** The value in `text`, if it is JSON of the expected shape. */
export function jsonIn<T>(text: string, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.safeParse(JSON.parse(text)).data;
  } catch {
    return undefined;
  }
}

/** The values of the expected shape among lines that each hold a JSON object, or a list of them. */
export function jsonLinesIn<T>(text: string, schema: z.ZodType<T>): T[] {
  return text.split("\n")
    .flatMap((line) => /^[[{]/.test(line) ? jsonIn(line, z.unknown()) : [])
    .flatMap((value) => schema.safeParse(value).data ?? []);
}
