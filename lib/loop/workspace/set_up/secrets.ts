// A worktree has copies of the person's .env files. What is secret in them must not reach a commit.
import { basename, join } from "node:path";
import { textIfAny } from "../../../files/read_text.ts";

const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))/gm;
const PASSWORD_IN_URL = /:\/\/[^/:@]*:([^/@]+)@/;
const SECRET_NAME =
  /(^|_)(secret|password|passwd|pass|pwd|token|salt|credentials?|api_?key)$|secret_/i;
/** A key may also be a name in a cache or a bucket. A secret one has letters and digits mixed. */
const KEY_NAME = /key$/i;
const MIXED = /(?=[a-z\d]{8})[a-z\d]*([a-z]\d|\d[a-z])/i;
/** A long run of those is a secret under any name, but one that says it is public. */
const RANDOM = /(?=[a-z\d]{16})[a-z\d]*\d[a-z]+\d[a-z\d]*/i;
const PUBLIC_NAME = /public|(^|_)(id|sha|hash|digest|version|model)$/i;
/** Too short to be a secret, or a word, a number or a path that honest work may well use. */
const PLAIN = /^(.{0,7}|[a-z]{1,15}|\d+|[.~]?\/.*)$/i;

/** The value of a variable in one of the person's files. */
export interface Secret {
  name: string;
  value: string;
  file: string;
}

/** The secrets in those of some files under `top` that are .env files. */
export function secretsIn(top: string, files: string[]): Secret[] {
  return files.filter((file) => basename(file).includes(".env")).flatMap((file) =>
    [...textIfAny(join(top, file)).matchAll(ASSIGNMENT)].flatMap(([, name, ...forms]) => {
      const value = secretOf(name!, forms.find((form) => form !== undefined)!) ?? "";
      return PLAIN.test(value) ? [] : { name: name!, value, file };
    })
  );
}

/** The part of a variable's value that is secret, if any is. */
function secretOf(name: string, text: string): string | undefined {
  if (SECRET_NAME.test(name) || (KEY_NAME.test(name) && MIXED.test(text))) return text;
  return PASSWORD_IN_URL.exec(text)?.[1] ?? (PUBLIC_NAME.test(name) ? "" : RANDOM.exec(text)?.[0]);
}

/** A text with the name of each secret in place of its value. */
export function masked(text: string, secrets: Secret[]): string {
  return secrets.reduce((rest, { name, value }) => rest.replaceAll(value, `[${name}]`), text);
}
