import { flag, list, mapping, text } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { roundMode } from "../settings.ts";

/** The file that holds the moves. */
export const DIALOGUE = "dialogue.json";

/** One thing that a person does in a riff: exactly one of these keys. */
export const moveSchema = mapping({
  pick: list(text()).refine((ids) => ids.length > 0, "needs the id of an idea").optional(),
  reply: text().optional(),
  again: mapping({ mode: roundMode.optional(), theme: text().optional() }).optional(),
  reject: flag().refine(Boolean, "must be true").optional(),
}).refine(
  (move) => Object.keys(move).length === 1,
  "must have exactly one of pick, reply, again and reject, and not an empty one",
);

/** What a person does next: pick ideas, reply in words, ask for another round, or reject all. */
export type Move = z.output<typeof moveSchema>;

/** The person's moves so far. The engines' side of the dialogue follows from these. */
export function readMoves(files: SessionFiles): Move[] {
  return files.readJson(DIALOGUE, z.array(moveSchema)) ?? [];
}

/** Adds a move to the dialogue. */
export function saveMove(files: SessionFiles, move: Move): void {
  files.writeJson(DIALOGUE, [...readMoves(files), move]);
}
