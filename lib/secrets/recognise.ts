// Which values are secret. One that is taken for a secret cannot be committed, so a plain one must not be.
import { basename } from "node:path";
import { parseEnv } from "node:util";

const SECRET_NAME =
  /(^|_)(secret|password|passwd|pass|pwd|token|salt|credentials?|api_?key)$|secret_|[a-z](password|token)$/i;
/** These may also name a cache, a bucket or a mode. A secret one has letters and digits mixed, or is long. */
const DOUBTFUL_NAME = /(key|auth|authorization|cookie|_pat)$|(^|_)(key|token|password)_\w{1,8}$/i;
const MIXED = /(?=[a-z\d]{8})[a-z\d]*([a-z]\d|\d[a-z])|^(?=.*\d{4}).{20}/i;
const PASSWORD_IN_URL = /:\/\/[^/:@]*:([^/@]+)@/;
/** In a .env file, such a run of letters and digits is a secret under any name but one that says it is public. */
const RANDOM = /(?<![a-z\d])(?=[a-z\d]{12})[a-z\d]*\d[a-z]+\d[a-z\d]*/i;
const PUBLIC_NAME = /public|(^|_)(id|sha|hash|digest|version|model)$/i;
/** Too short to be a secret, or a word, a number or a path that honest work may well use. */
const PLAIN = /^(.{0,7}|[A-Za-z]{1,15}|\d+|(\.\.?|~)?\/[A-Z]?[a-z_.-]*(\/.*)?|-----.*-----)$/;
const SUSPECT_NAME = /key|token|secret|passw|credential|auth|cookie/i;

const ENVIRONMENT = "the environment";

/** The value of one of the person's variables. */
export interface Secret {
  name: string;
  value: string;
  /** The file that sets it, or "the environment". */
  source: string;
}

/** Whether a file is named like one that sets variables. */
export function isEnvFile(path: string): boolean {
  return /^\.env|\.env$/i.test(basename(path));
}

/** The secrets among the variables whose names mark them, and the passwords in any URL. */
export function secretsInEnvironment(env: Record<string, string | undefined>): Secret[] {
  return secretsAmong(env, { source: ENVIRONMENT, partOf: markedPartOf });
}

/** The same for the text of a .env file, and also any value there that looks random. */
export function secretsInFile(text: string, source: string): Secret[] {
  const partOf = (name: string, value: string): string | undefined =>
    markedPartOf(name, value) ?? (PUBLIC_NAME.test(name) ? undefined : RANDOM.exec(value)?.[0]);
  return secretsAmong(parseEnv(text), { source, partOf });
}

/** Every variable that could hold one. In the message of a failure, it does no harm to mask too much. */
export function suspectsInEnvironment(env: Record<string, string>): Secret[] {
  return Object.entries(env).map(([name, text]) => ({
    name,
    value: text.trim(),
    source: ENVIRONMENT,
  }))
    .filter(({ name, value }) => SUSPECT_NAME.test(name) && value.length >= 8);
}

function secretsAmong(
  variables: Record<string, string | undefined>,
  { source, partOf }: { source: string; partOf: typeof markedPartOf },
): Secret[] {
  // A private key may be printed with any indentation or line ends, so each line counts by itself.
  return Object.entries(variables).flatMap(([name, text = ""]) =>
    (partOf(name, text) ?? "").split(/\n|\\n/).map((line) => line.trim())
      .flatMap((value) => PLAIN.test(value) ? [] : { name, value, source })
  );
}

function markedPartOf(name: string, value: string): string | undefined {
  const isMarked = SECRET_NAME.test(name) ||
    (DOUBTFUL_NAME.test(name) && !PUBLIC_NAME.test(name) && MIXED.test(value));
  return isMarked ? value : PASSWORD_IN_URL.exec(value)?.[1];
}
