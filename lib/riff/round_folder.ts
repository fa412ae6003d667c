import { InputError } from "../errors.ts";
import type { SessionFiles } from "../session/session_files.ts";
import { type IdeaSet, ideaSetSchema } from "./round_files.ts";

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
