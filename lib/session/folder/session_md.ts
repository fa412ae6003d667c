import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { refuseConflictMarkers } from "../../files/conflict_markers.ts";
import { flag, mapping, number, text, tidyKeys } from "../../files/fields.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { validate } from "../../files/validate.ts";
import { formatYaml, parseYaml } from "../../files/yaml.ts";
import * as z from "../../files/zod.ts";
import type { Tool } from "../tool.ts";

/** The format that this release writes, and the newest that it reads. */
const FORMAT = 1;

const frontMatterSchema = mapping({
  format: number(z.number().int().min(1)),
  kind: text().transform((kind) => kind.toLowerCase()),
  custom: flag().default(false),
  settings: z.unknown().default({}),
});

/** The front matter of session.md. The notes under it are the person's, and are never rewritten. */
export interface SessionMd {
  kind: string;
  /** Whether a script defines this kind. Without it, a misspelt kind would pass for one. */
  custom: boolean;
  /** The settings, checked by the flow that they are for. */
  settingsFor<Settings>(flow: Tool<Settings>): Settings;
}

/** The text of a new session.md. */
export function formatSessionMd(
  { kind, custom, settings }: { kind: string; custom?: true; settings: unknown },
): string {
  const frontMatter = formatYaml({ format: FORMAT, kind, custom, settings });
  return `---\n${frontMatter}---\n\n<!-- Your notes go here. riffloop leaves them alone. -->\n`;
}

/** Reads the session.md in `folder`. */
export function readSessionMd(folder: string): SessionMd {
  const path = join(folder, "session.md");
  const file = shownPath(path);
  const action = `read ${file}`;
  const value = parseYaml(frontMatterOf(readText(path), file), file, { typed: true });

  // Before anything else is checked, since a newer format may have keys that this one lacks.
  const { format } = Object(tidyKeys(value, ["format"]));
  if (Number(format) > FORMAT) {
    throw new InputError(
      `Cannot ${action}: it is in format ${format}, and this riffloop reads up to format ` +
        `${FORMAT}. Upgrade riffloop.`,
    );
  }
  const { kind, custom, settings } = validate(value, { schema: frontMatterSchema, action });
  return {
    kind,
    custom,
    settingsFor<Settings>(flow: Tool<Settings>): Settings {
      if (!flow.settings) return settings as Settings;
      const schema = z.object({ settings: flow.settings });
      return validate({ settings }, { schema, action }).settings as Settings;
    },
  };
}

/** The lines between the two `---`, under enough blank ones to keep the file's line numbers. */
function frontMatterOf(content: string, file: string): string {
  refuseConflictMarkers(content, file);
  const lines = content.split("\n");
  const open = lines.findIndex((line) => line.trim());
  const close = lines.findIndex((line, index) => index > open && line.trimEnd() === "---");
  if (lines[open]?.trim() !== "---" || close === -1) {
    throw new InputError(
      `Cannot read ${file}: it must start with its settings, between two lines of "---". ` +
        "Notes go under the second.",
    );
  }
  return "\n".repeat(open + 1) + lines.slice(open + 1, close).join("\n") + "\n";
}
