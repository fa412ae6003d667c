import { parse, TomlError } from "npm:smol-toml@1.9.1";

/** The tables of some TOML that is only a clue. If it is broken, there are none. */
export function tablesIn(text: string): Record<string, unknown> {
  try {
    return parse(text);
  } catch (error) {
    if (error instanceof TomlError) return {};
    throw error;
  }
}
