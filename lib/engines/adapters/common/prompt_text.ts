import { Buffer } from "node:buffer";
import escapeNote from "../../../../templates/engines/escape_note.md" with { type: "text" };
import repoNote from "../../../../templates/engines/repo_note.md" with { type: "text" };
import type { EngineRequest } from "../../engine.ts";
import { CallError } from "../../failure.ts";

/** The prompt for an agent that runs elsewhere: it says where the project is, if it may be read. */
export function agentPrompt({ prompt, repo }: EngineRequest): string {
  // An agent would take a leading slash for one of its own commands, and answer that itself.
  const text = /^\s*\//.test(prompt) ? `Prompt:\n${prompt}` : prompt;
  return repo ? `${text}\n\n${repoNote.replace("{{repo}}", () => repo)}` : text;
}

/** Google's CLI sends the file behind any `@path` to the model, unless a backslash comes first. */
export function escapeAttachments(text: string): string {
  return text.replaceAll("@", "\\@");
}

/** A whole prompt with its attachments escaped, and a note that says so. */
export function withoutAttachments(prompt: string): string {
  return prompt.includes("@") ? `${escapeAttachments(prompt)}\n\n${escapeNote}` : prompt;
}

/** Refuses a prompt that its reader would cut short or choke on. */
export function refuseLongPrompt(
  prompt: string,
  limit: { kibibytes: number; reader: string },
): void {
  if (Buffer.byteLength(prompt) <= limit.kibibytes * 1024) return;
  const cause = `the prompt is over the ${limit.kibibytes} KiB that ${limit.reader} can take`;
  throw new CallError("failed", cause, { advice: "Give it less context." });
}
