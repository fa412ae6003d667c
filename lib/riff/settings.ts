import { engineSetting, parseEngineName } from "../engines/engine_name.ts";
import { choice, flag, list, mapping, text } from "../files/fields.ts";
import type * as z from "../files/zod.ts";
import { contextSetting } from "../session/folder/context_files.ts";
import { personaOf } from "../session/seats.ts";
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
      "has two engines whose files would have one name. Rename one of them.",
    )
    .refine(
      (all) => participantsOf(all).every(({ name }) => name !== "judgment"),
      `has "judgment", whose file would be taken for a misspelt judgement.json. Rename that engine.`,
    ),
  judge: engineSetting.optional(),
  personas: list(text()).default([]),
  context: contextSetting,
  repo: flag().default(false),
  from: list(text()).optional(),
});

/** A riff's settings. */
export type RiffSettings = z.output<typeof riffSettings>;

/** One seat of an engine, and the name it goes by in files, ids and tags. */
export interface Participant {
  engine: string;
  name: string;
  persona: string;
}

/** Names engines as briefly as tells them apart, with nothing that a file system would refuse. */
export function participantsOf(engines: readonly string[], personas: string[] = []): Participant[] {
  const short = (engine: string): string => {
    const { engine: base, label } = parseEngineName(engine);
    return label ? `${base}-${label}` : base;
  };
  return engines.map((engine, index) => {
    const isAlone = engines.every((other) => other === engine || short(other) !== short(engine));
    const name = isAlone ? short(engine) : engine.toLowerCase().replace(/[^\w.]+/g, "-");
    const seatsAmong = (some: readonly string[]): number =>
      some.filter((it) => it === engine).length;
    const seat = seatsAmong(engines.slice(0, index + 1));
    const persona = personaOf({ seat, seats: seatsAmong(engines) }, personas);
    return { engine, name: seat > 1 ? `${name}-${seat}` : name, persona };
  });
}

/** Who judges and talks: the named judge, or else the first usable engine, Claude preferred. */
export function partnerFor({ engines, judge }: RiffSettings, usable: string[]): string {
  if (judge && judge !== "none") return judge;
  const working = participantsOf(engines).filter(({ name }) => usable.includes(name));
  const choices = working.length > 0 ? working.map(({ engine }) => engine) : engines;
  return choices.find((engine) => /^claude(@|$)/.test(engine)) ?? choices[0]!;
}
