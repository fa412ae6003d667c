import type { ReplayRules } from "../../migrate/older_session.ts";
import type { BuiltInContext } from "../../session/built_in_flow.ts";
import { contextText, revealedContext } from "../../session/folder/context_files.ts";
import type { Prompt, Template, Values } from "../../session/prompt.ts";
import type { Grounds } from "../evidence/look_up.ts";
import type { Riff } from "../riff.ts";
import type { RiffSettings } from "../settings.ts";
import { dialogueSummary, type SummaryReader } from "./dialogue_summary.ts";

/** What every prompt in a riff starts from. */
export interface Briefing {
  theme: string;
  context: string;
  repo: boolean;
  dialogue: string;
  personas: string;
  /** Where its claims are looked up. */
  grounds: Grounds;
  rules: ReplayRules;
  /** The dialogue as an older session format worded it. If set, staleness is judged by this. */
  recorded?: string;
}

/** The briefing for the next turn. */
export function briefingFor(
  session: Pick<BuiltInContext<RiffSettings>, "settings" | "files" | "rules" | "dir">,
  riff: Riff,
  reader: SummaryReader = "brainstormer",
): Briefing {
  const { settings, settings: { repo }, files, rules, dir } = session;
  const later = riff.context.slice(settings.context.length).join(", ");
  const order = later &&
    `\n\nAdded later: ${later}. Where two files disagree, the later one holds.`;
  const context = revealedContext(files, riff.context);
  const own = reader === "concluder" ? undefined : rules.recordedDialogue?.(riff.turns);
  return {
    ...{ theme: riff.theme, context: contextText(context) + order, repo, rules },
    dialogue: dialogueSummary(riff, reader),
    personas: settings.personas.join("; "),
    grounds: { dir, session: files.folder, context, repo },
    recorded: own ??
      (rules.predatesEvidence ? dialogueSummary(riff, reader, { isPlain: true }) : undefined),
  };
}

/** A prompt made from a briefing. A change to its `values` makes a reply stale; one to `asides` does not. */
export function briefed(
  template: Template,
  briefing: Briefing,
  { values = {}, asides }: { values?: Values; asides?: Values } = {},
): Prompt {
  const { theme, context, repo, dialogue, personas, recorded = dialogue } = briefing;
  return template({ theme, context, repo, dialogue: recorded, ...values }, {
    ...{ dialogue, grounded: isGrounded(briefing) },
    ...!("personas" in values) && { personas },
    ...asides,
  });
}

/** Whether there is more than the theme to check ideas against. */
export function isGrounded({ context, repo }: Briefing): boolean {
  return context !== "" || repo;
}
