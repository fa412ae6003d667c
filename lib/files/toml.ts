import { parse, TomlError } from "npm:smol-toml@1.9.1";

/** The tables of a TOML text, or none if it is broken. */
export function tablesIn(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}
