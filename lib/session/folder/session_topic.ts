// What a session is about and when it last changed, found without playing it.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { unlessInvalid } from "../../errors.ts";
import { exists, namesIn } from "../../files/exists.ts";
import { tidyKeys } from "../../files/fields.ts";
import { readText } from "../../files/read_text.ts";
import { parseYaml } from "../../files/yaml.ts";
import { readSessionMd } from "./session_md.ts";

const SUBJECT_KEYS = ["topic", "theme", "objective"];

/** The topic, theme or objective among some settings or answers. */
function subjectIn(values: unknown): string | undefined {
  const tidy = Object(tidyKeys(values, SUBJECT_KEYS));
  return SUBJECT_KEYS.map((key) => tidy[key]).find(Boolean)?.toString().trim();
}

/** The first text among the settings of a script's own flow, which stands for its subject. */
export function firstTextIn(settings: unknown): string {
  return Object.values(Object(settings)).find((value) => typeof value === "string") ?? "";
}

/** What a session is about. It is "" if the session does not say, or cannot be read. */
export function topicOf(folder: string): string {
  return unlessInvalid(() => {
    const { custom, settings } = readSessionMd(folder);
    const answers = join(folder, "answers.yaml");
    const values = exists(answers) ? parseYaml(readText(answers), answers) : settings;
    return subjectIn(values) ?? (custom ? firstTextIn(settings) : "");
  }) ?? "";
}

/** A session's kind, or "" if it cannot be read. */
export function sessionKindOf(folder: string): string {
  return unlessInvalid(() => readSessionMd(folder).kind) ?? "";
}

/** When a session last changed. A new reply changes `calls/`, and any other work the report. */
export function changedAt(folder: string): Date {
  const paths = [folder, ...namesIn(folder).map((name) => join(folder, name))];
  // A run that is under way may have renamed a file since it was listed.
  const times = paths.map((path) => lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return new Date(Math.max(...times));
}
