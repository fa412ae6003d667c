const SECRET_NAME = /key|token|secret|passw|credential|auth|cookie/i;
const SHORTEST_SECRET = 8;

const KEY_SHAPE = /\b(?:sk-|AIza|ya29\.|eyJ|gh[opsu]_)[\w*.-]{12,}|(?<=\bBearer )[\w.~+/=-]{8,}/g;
const IN_URL = /(?<=:\/\/)[^\s/]+(?=@)|(?<=[?&][\w-]{0,20}(?:key|token)=)[^\s&]+/gi;
const QUOTED_PATH = /(?<=(["'`]))(?:file:\/\/)?\/[^"'`\n]*\/(?=[^"'`\n]*\1)/g;
const BARE_PATH = /(?<![\w./~\]…-])(?:file:\/\/)?\/(?:[^\s/"'`]+\/)+/g;

/** Text with secrets masked, and each absolute path cut down to its last part. */
export function redacted(text: string): string {
  const secrets = Object.entries(Deno.env.toObject())
    .filter(([name, value]) => SECRET_NAME.test(name) && value.trim().length >= SHORTEST_SECRET)
    .map(([, value]) => value.trim())
    .sort((a, b) => b.length - a.length);
  const masked = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
    .replace(KEY_SHAPE, "***").replace(IN_URL, "***");
  // The last part of the home folder is the person's name.
  const home = Deno.env.get("HOME") ?? "";
  return (home.length > 1 ? masked.replaceAll(home, "~") : masked)
    .replace(QUOTED_PATH, "…/").replace(BARE_PATH, "…/");
}
