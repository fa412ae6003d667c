import { join } from "node:path";
import { InputError } from "../../errors.ts";
import { flag, mapping, number, text, tidyKeys } from "../../files/fields.ts";
import { readText } from "../../files/read_text.ts";
import { shownPath } from "../../files/shown_path.ts";
import { refuseConflictMarkers } from "../../files/text_mistakes.ts";
import { validate } from "../../files/validate.ts";
import { formatYaml, parseYaml } from "../../files/yaml.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInFlow } from "../built_in_flow.ts";
import type { Moment } from "../moment.ts";

/** The format that this release writes, and the newest that it reads. */
const FORMAT = 3;

const frontMatterSchema = mapping({
  format: number(z.number().int().min(1)),
  kind: text().transform((kind) => kind.toLowerCase()),
  custom: flag().default(false),
  request: text().optional(),
  begun: mapping({ date: text(), commit: text().optional() }).optional(),
  settings: z.unknown().default({}),
});

/** The front matter of session.md. The notes under it are the person's, and are never rewritten. */
interface SessionMd {
  format: number;
  /** The settings as they are written. */
  settings: unknown;
  kind: string;
  /** Whether a script defines this kind. Without it, a misspelt kind would pass for one. */
  custom: boolean;
  /** A fingerprint of what a script asked for, if it asked with `reuse`. */
  request?: string;
  /** When a rally or a riff was started. */
  begun?: Moment;
  /** The settings, checked by the flow that they are for. */
  settingsFor<Settings>(flow: Pick<BuiltInFlow<Settings>, "settings">): Settings;
}

/** The text of a new session.md. */
export function formatSessionMd(
  { kind, custom, request, begun, settings }:
    & Pick<SessionMd, "kind" | "request" | "begun" | "settings">
    & { custom?: true },
): string {
  const frontMatter = formatYaml({ format: FORMAT, kind, custom, request, begun, settings });
  return `---\n${frontMatter}---\n\n<!-- Your notes go here. riffloop leaves them alone. -->\n`;
}

/** Reads the session.md in `folder`. */
export function readSessionMd(folder: string): SessionMd {
  const path = join(folder, "session.md");
  const file = shownPath(path);
  const action = `read ${file}`;
  const value = parsed(readText(path), file);

  // Before anything else is checked, since a newer format may have keys that this one lacks.
  const { format } = Object(tidyKeys(value, ["format"]));
  if (Number(format) > FORMAT) {
    throw new InputError(
      `Cannot ${action}: it is in format ${format}, and this riffloop reads up to format ` +
        `${FORMAT}. Upgrade riffloop.`,
    );
  }
  const frontMatter = validate(value, { schema: frontMatterSchema, action });
  const { settings } = frontMatter;
  return {
    ...frontMatter,
    settingsFor<Settings>(flow: Pick<BuiltInFlow<Settings>, "settings">): Settings {
      if (!flow.settings) return settings as Settings;
      return validate(settings, { schema: flow.settings, action, under: ["settings"] });
    },
  };
}

let last: { content: string; value: unknown } | undefined;

/** `list` asks three times for each session's front matter, and YAML is slow to parse. */
function parsed(content: string, file: string): unknown {
  if (last?.content !== content) {
    last = { content, value: parseYaml(frontMatterOf(content, file), file, { typed: true }) };
  }
  return structuredClone(last.value);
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
