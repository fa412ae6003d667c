import { suspectsInEnvironment } from "../secrets/recognise.ts";
import { Secrets } from "../secrets/secrets.ts";
import { clipped, oneLine } from "../text/phrases.ts";
import { printable } from "../text/printable.ts";
import type { Adapter } from "./adapter.ts";
import { CallError, FAILURES, reasonOf } from "./failure.ts";

const CAUSE_LENGTH = 300;

const KEY_SHAPE = /\b(?:sk-|AIza|ya29\.|eyJ|gh[opsu]_)[\w*.-]{12,}|(?<=\bBearer )[\w.~+/=-]{8,}/g;
const IN_URL = /(?<=:\/\/)[^\s/]{1,999}(?=@)|(?<=[?&][\w-]{0,20}(?:key|token)=)[^\s&]+/gi;
const QUOTED_PATH = /(?<=(["'`]))(?:file:\/\/)?\/[^"'`\n]*\/(?=[^"'`\n]*\1)/g;
const BARE_PATH = /(?<![\w./~\]…-])(?:file:\/\/)?\/(?:[^\s/"'`]+\/)+/g;

/** Turns whatever an engine threw into one line that is fit to show, save and commit. */
export function explainFailure(
  error: unknown,
  { name, adapter }: { name: string; adapter: Adapter },
): CallError {
  const { kind } = FAILURES[reasonOf(error)];
  const state = kind === "failed" ? "" : `${kind}: `;
  const advice = adviceFor(error, adapter);
  const byHand = kind === "not installed" ? ' Or use the engine "manual" and answer by hand.' : "";
  const { output, resetsAt }: Partial<CallError> = error instanceof CallError ? error : {};
  const message = `Cannot ask ${name}: ${state}${causeOf(error)}. ${advice}${byHand}`;
  return new CallError(reasonOf(error), message, { resetsAt }).withOutput(output && masked(output));
}

/** What went wrong, in the engine's words, with no secret or absolute path left in them. */
export function causeOf(error: unknown): string {
  const said = String(error instanceof Error ? error.message : error).slice(0, 20 * CAUSE_LENGTH);
  const cause = clipped(oneLine(redacted(printable(said))), CAUSE_LENGTH);
  return cause.replace(/[.!]+$/, "") || "it gave no reason";
}

/** What a person can do about a failure. */
export function adviceFor(error: unknown, { install, signIn }: Omit<Adapter, "ask">): string {
  if (error instanceof CallError && error.advice) return error.advice;
  const reason = reasonOf(error);
  if (reason === "not installed" && install) return `Install it with \`${install}\`.`;
  if (reason === "signed out" && signIn) {
    return `Run \`${signIn}\` to sign in, or check its API key.`;
  }
  return FAILURES[reason].advice;
}

/** Text with secrets masked, and each absolute path cut down to its last part. */
export function redacted(text: string): string {
  return masked(text).replace(QUOTED_PATH, "…/").replace(BARE_PATH, "…/");
}

/** Text without its secrets, or the home folder, whose last part is the person's name. */
function masked(text: string): string {
  const safe = new Secrets(suspectsInEnvironment(Deno.env.toObject())).mask(text)
    .replace(KEY_SHAPE, "***").replace(IN_URL, "***");
  const home = Deno.env.get("HOME") ?? "";
  return home.length > 1 ? safe.replaceAll(home, "~") : safe;
}
