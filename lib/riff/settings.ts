import { engineSetting, parseEngineName } from "../engines/engine_name.ts";
import { choice, flag, list, mapping, text } from "../files/fields.ts";
import type * as z from "../files/zod.ts";
import { contextSetting } from "../session/folder/context_files.ts";
import { MODES, type RoundMode } from "./terms.ts";

const MOST_ENGINES = 12;

/** A round's mode, as a setting. */
export const roundMode: z.ZodType<RoundMode> = choice([...MODES, "all"]);

/** A riff's settings in session.md. */
export const riffSettings = mapping({
  theme: text(),
  mode: roundMode.default("expand"),
  engines: list(engineSetting)
    .refine((all) => all.length > 0 && all.length <= MOST_ENGINES, `must name 1 to ${MOST_ENGINES}`)
    .refine(
      (all) => new Set(participantsOf(all).map(({ name }) => name)).size === all.length,
      "names one engine twice. Tell them apart with ENGINE@MODEL or manual:LABEL.",
    )
    .refine(
      (all) => participantsOf(all).every(({ name }) => name !== "judgment"),
      `has "judgment", whose file would be taken for a misspelt judgement.json. Rename that engine.`,
    ),
  judge: engineSetting.optional(),
  personas: list(text()).default([]),
  context: contextSetting,
  repo: flag().default(false),
  from: text().optional(),
});

/** A riff's settings. */
export type RiffSettings = z.output<typeof riffSettings>;

/** An engine, and the name it goes by in files, ids and tags. */
export interface Participant {
  engine: string;
  name: string;
}

/** Names engines as briefly as tells them apart, with nothing that a file system would refuse. */
export function participantsOf(engines: readonly string[]): Participant[] {
  const short = (engine: string): string => {
    const { engine: base, label } = parseEngineName(engine);
    return label ? `${base}-${label}` : base;
  };
  return engines.map((engine) => {
    const alone = engines.filter((other) => short(other) === short(engine)).length === 1;
    return { engine, name: alone ? short(engine) : engine.toLowerCase().replace(/[^\w.]+/g, "-") };
  });
}

/** Who judges and talks: the named judge, or else the first usable engine, Claude preferred. */
export function partnerFor({ engines, judge }: RiffSettings, usable: string[]): string {
  if (judge && judge !== "none") return judge;
  const working = participantsOf(engines).filter(({ name }) => usable.includes(name));
  const choices = working.length > 0 ? working.map(({ engine }) => engine) : engines;
  return choices.find((engine) => /^claude(@|$)/.test(engine)) ?? choices[0]!;
}
