// The files of a round that a person may edit: `<engine>.json` and `judgement.json`.
import { InputError } from "../../errors.ts";
import { choice, isMapping, list, mapping, text } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import type { CitationFindings } from "../evidence/citation.ts";
import { evidenceSchema } from "../evidence/claims.ts";
import { CHECKS, MODES } from "../terms.ts";

/** The fields of an idea. One that is added by hand may leave out its id. */
export const ideaFields = {
  id: text().optional(),
  mode: choice(MODES),
  idea_text: text(),
  rationale: text().optional(),
  connection_to_theme: text().optional(),
  evidence: evidenceSchema.optional(),
};

/** `<engine>.json`. */
export const ideaSetSchema = z.preprocess(
  withImpliedModes,
  mapping({
    engine: text().optional(),
    active_modes: list(choice(MODES)).optional(),
    engine_notes: text().optional(),
    ideas: list(mapping(ideaFields)),
    /** Why each of the reply's other ideas could not be read. */
    unreadable: list(text()).optional(),
  }),
);

/** `judgement.json`. */
export const judgementSchema = mapping({
  clusters: list(mapping({
    ideas: list(text()),
    failed: list(choice(CHECKS)).optional(),
    reason: text().optional(),
    retag: choice(MODES).optional(),
    question: text().optional(),
  })),
  reading: text().optional(),
  next_mode: choice(MODES).optional(),
  breakthrough: text().optional(),
  /** The lone ideas that held up, best first. */
  ranking: list(text()).optional(),
});

/** What an engine's file holds. The file's name says which engine that is. */
export type IdeaFile = z.output<typeof ideaSetSchema>;

/** What one engine gave in one round. */
export type IdeaSet = IdeaFile & { engine: string };

/** An idea, as an engine's file has it. */
export type WrittenIdea = IdeaSet["ideas"][number];

/** An idea with its id settled, its engine attached and its citations looked up. */
export type Idea = WrittenIdea & CitationFindings & { id: string; engine: string };

/** What a judge made of a round's ideas. */
export type Judgement = z.output<typeof judgementSchema>;

/** In a file with one active mode, an idea need not repeat it. */
function withImpliedModes(file: unknown): unknown {
  if (!isMapping(file) || !Array.isArray(file.ideas)) return file;
  const [mode, other] = [file.active_modes].flat();
  const lacksMode = (idea: unknown): idea is object =>
    isMapping(idea) && !Object.keys(idea).some((key) => /^mode$/i.test(key));
  if (!mode || other) return file;
  return { ...file, ideas: file.ideas.map((idea) => lacksMode(idea) ? { ...idea, mode } : idea) };
}

/** The name of a round's folder in its session. */
export function roundFolder(round: number): string {
  return `round-${round}`;
}

/** The round whose folder has this name, if any. */
export function roundNumber(folder: string): number | undefined {
  return Number(/^round-(\d{1,4})$/.exec(folder)?.[1]) || undefined;
}

/** Every `<engine>.json` in a folder. The file's name, not its `engine` key, names the engine. */
export function readIdeaSets(files: SessionFiles, folder: string): IdeaSet[] {
  return files.namesIn(folder).flatMap((file) => {
    const engine = /^([^.].*)\.json$/.exec(file.toLowerCase())?.[1];
    if (!engine || /^(judgement|merged)(\.|$)/.test(engine)) return [];
    if (/^judgment$|[\s+()]/.test(engine)) {
      throw new InputError(
        `Cannot merge ${
          files.shown(`${folder}/${file}`)
        }: that is no name for an engine. Move a copy ` +
          "elsewhere, or it would agree with its original; call a judgement judgement.json.",
      );
    }
    return { ...files.readJson(`${folder}/${file}`, ideaSetSchema)!, engine };
  });
}
