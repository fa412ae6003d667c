import type { BuiltInContext } from "../../session/built_in_flow.ts";
import { contextText } from "../../session/folder/context_files.ts";
import type { Prompt, Template, Values } from "../../session/prompt.ts";
import type { Riff } from "../riff.ts";
import type { RiffSettings } from "../settings.ts";
import { dialogueSummary, type Reader } from "./dialogue_summary.ts";

/** What every prompt in a riff starts from. */
export interface Briefing {
  theme: string;
  context: string;
  repo: boolean;
  dialogue: string;
  personas: string;
  /** Whether a reply's JSON is read leniently. */
  isLenient: boolean;
  /** What stands for the dialogue in telling whether a reply is stale, if not the dialogue itself. */
  recorded?: string;
}

/** The briefing for the next turn. */
export function briefingFor(
  session: Pick<BuiltInContext<RiffSettings>, "settings" | "files" | "rules">,
  riff: Riff,
  reader: Reader = "brainstormer",
): Briefing {
  const { settings, files, rules } = session;
  const later = riff.context.slice(settings.context.length).join(", ");
  const order = later &&
    `\n\nAdded later: ${later}. Where two files disagree, the later one holds.`;
  return {
    theme: riff.theme,
    context: contextText(files, riff.context) + order,
    repo: settings.repo,
    dialogue: dialogueSummary(riff, reader),
    personas: settings.personas.join("; "),
    isLenient: rules.isLenient,
    recorded: reader === "concluder" ? undefined : rules.recordedDialogue?.(riff.turns),
  };
}

/** A prompt made from a briefing. A change to its `values` makes a reply stale; one to `asides` does not. */
export function briefed(
  template: Template,
  { theme, context, repo, dialogue, personas, recorded = dialogue }: Briefing,
  { values = {}, asides }: { values?: Values; asides?: Values } = {},
): Prompt {
  const inputs = { theme, context, repo, dialogue: recorded, ...values };
  return template(inputs, { dialogue, ...!("personas" in values) && { personas }, ...asides });
}

/** Whether a judge has more than the theme to check ideas against. */
export function isGrounded({ context, repo }: Briefing): boolean {
  return context !== "" || repo;
}
