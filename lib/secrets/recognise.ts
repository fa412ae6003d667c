// Which values are secret. Whatever counts as one cannot be committed, so ordinary values must not count.
import { basename } from "node:path";
import { parseEnv } from "node:util";
import { attempt } from "../files/stat.ts";

/** What may follow the word that marks a name, as in DB_PASSWORD2 or API_KEY_PROD. */
const VARIANT = /s?([_.-]?\d+|[_.-](prod|production|live|dev|test|staging|old|new|base))?$/i;
/** Under these names, any value is a secret. */
const SECRET_NAME =
  /(secret|passw(or)?d|passphrase|token|credential|(api|secret|access|private).?key|(^|[_.-])(pass|salt)|[_.-]pwd?)$/i;
/** Names that may also be a cache's or a mode's. Their value is secret only if it mixes letters and digits. */
const KEY_NAME = /(key|auth|authorization|cookie|[_.-]pat)$/i;
const MIXED = /^[^/]*(?<![a-z\d])(?=[a-z\d]{8})[a-z\d]*([a-z]\d|\d[a-z])/i;
/** Under these, and under any name in a file, a value is a secret if it looks random. */
const SUSPECT_NAME = /key|token|secret|passw|credential|auth|cookie/i;
const PUBLIC_NAME = /public|(^|[_.-])(id|sha|hash|digest|version|model|sock|dir|path|file)$/i;

/** A path, or the name of a file. */
const PATH = /^(\.\.?|~)?\/[A-Z]?[a-z_.-]*(\/.*)?$|^[\w./-]+\.(json|ya?ml|txt|pem|key|crt|p12)$/;
/** Too short to be a secret, or something that honest work may well write. */
const PLAIN = [
  /^(.{0,7}|\d+)$/,
  // A word or two, or the first of a private key's file.
  /^([A-Za-z]{1,15}|[a-z_-]{1,10}|-----BEGIN)$/,
  // Another variable, or a blank that is still to be filled in.
  /^\$(\{.*\}|\(.*|[A-Z_]+$)|^<.*>$|^your[_-]|change.?(me|this)|placeholder|x{6}/i,
];

const LOGIN_IN_URL = /:\/\/([^/:@\s]*):([^/\s]+)@/;
/** A name and a word, as in most kinds of settings file, even where that is commented out. */
const PAIR = /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*[:=][ \t]*["']?([^\s"']*[^\s"',])/g;

const ENVIRONMENT = "the environment";

/** The value of one of the person's variables. */
export interface Secret {
  name: string;
  value: string;
  /** The file that sets it, or "the environment". */
  source: string;
}

/** Whether a file is named like one that sets variables, such as .env.local, prod.env or .envrc. */
export function isEnvFile(path: string): boolean {
  return /\.(env(rc)?|flaskenv|dev\.vars)($|[._-])/i.test(basename(path)) &&
    !/\.[cm]?[jt]sx?$/.test(path);
}

/** The secrets among the variables whose names mark them, and the passwords in any URL. */
export function secretsInEnvironment(env: Record<string, string>): Secret[] {
  return Object.entries(env).flatMap(([name, value]) =>
    secretsOf({ name, value, source: ENVIRONMENT }, { mayBeRandom: SUSPECT_NAME.test(name) })
  );
}

/**
 * The secrets in a settings file: values whose names mark them, passwords in URLs, and values that
 * look random.
 */
export function secretsInFile(text: string, source: string): Secret[] {
  const lines = text.replace(/\r\n?/g, "\n");
  // Programs disagree on where a value ends, as at a #, so both readings count.
  const pairs = [
    ...Object.entries(parseEnv(lines)),
    ...lines.matchAll(PAIR).map(([, name, value]) => [name!, value] as const),
  ];
  const all = pairs.flatMap(([name, value = ""]) =>
    secretsOf({ name, value, source }, { mayBeRandom: true })
  );
  return [...Map.groupBy(all, ({ value }) => value).values()].map(([first]) => first!);
}

/** Every variable that could hold a secret. In the message of a failure, it does no harm to mask too much. */
export function suspectsInEnvironment(env: Record<string, string>): Secret[] {
  return Object.entries(env).map(([name, text]) => ({
    name,
    value: text.trim(),
    source: ENVIRONMENT,
  }))
    .filter(({ name, value }) => SUSPECT_NAME.test(name) && value.length >= 8);
}

/** A value if it is secret, and each part of it that a program may print by itself. */
function secretsOf(variable: Secret, { mayBeRandom }: { mayBeRandom: boolean }): Secret[] {
  const { name, value } = variable;
  if (PATH.test(value)) return [];
  const isNamed = (pattern: RegExp): boolean =>
    pattern.test(name) || pattern.test(name.replace(VARIANT, ""));
  const isPublic = PUBLIC_NAME.test(name);
  const isMarked = isNamed(SECRET_NAME) || (isNamed(KEY_NAME) && !isPublic && MIXED.test(value));
  const runs = isMarked || (mayBeRandom && !isPublic) ? randomRunsIn(value) : [];
  const passwords = passwordsIn(value);
  // Of a private key's file, only the lines of code are secret.
  const lines = value.split(/\n|\\n/).map((line) => line.trim());
  const whole = lines.length > 1 ? lines.filter((line) => /^[\w+/=]{12,}$/.test(line)) : lines;
  const isWhole = isMarked || (runs.length > 0 && passwords.length === 0);
  return [...new Set([...isWhole ? whole : [], ...runs, ...passwords])]
    .filter((part) => !PLAIN.some((pattern) => pattern.test(part)))
    .map((value) => ({ ...variable, value }));
}

/** Long runs of letters and digits, mixed. A host's name is public, and so is the start of a JSON web token. */
function randomRunsIn(value: string): string[] {
  const runs = value.replace(/:\/\/([^/?]*@)?[^/?]*/g, " $1 ").match(/[a-z\d]{12,}/gi) ?? [];
  return runs.filter((run) => /\d[a-z]+\d/i.test(run) && !run.startsWith("eyJ"));
}

/** The password in a URL, as it is written and as it is meant, unless it is only the user's name again. */
function passwordsIn(value: string): string[] {
  const [, user, password] = LOGIN_IN_URL.exec(value) ?? [];
  if (!password || password === user) return [];
  return [password, attempt(() => decodeURIComponent(password)) ?? password];
}
