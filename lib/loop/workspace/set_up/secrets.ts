// A worktree has copies of the person's .env files. What is secret in them must not reach a commit.
import { basename, join } from "node:path";
import { textIfAny } from "../../../files/read_text.ts";

const ASSIGNMENT = /^\s*(?:export\s+)?(\w+)\s*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S*))/gm;
const SECRET_NAME = /key|secret|token|pass|pwd|credential|auth|private|salt/i;
const PASSWORD_IN_URL = /:\/\/[^/:@]*:([^/@]+)@/;
/** Too short to be a secret, or a word, a number, a path or an address that honest work may well use. */
const PLAIN = /^(.{0,7}|[a-z_-]+|[A-Z_]+|\d+|[.~]?\/.*|\w+:\/\/.*)$/;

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
      const text = forms.find((form) => form !== undefined)!;
      const value = PASSWORD_IN_URL.exec(text)?.[1] ?? (SECRET_NAME.test(name!) ? text : "");
      return PLAIN.test(value) ? [] : { name: name!, value, file };
    })
  );
}

/** A text with the name of each secret in place of its value. */
export function masked(text: string, secrets: Secret[]): string {
  return secrets.reduce((rest, { name, value }) => rest.replaceAll(value, `[${name}]`), text);
}
