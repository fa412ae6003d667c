import { InputError } from "../../errors.ts";
import { flag, list, mapping, text } from "../../files/fields.ts";
import { LIMITS } from "../../files/limits.ts";
import { conflictLine } from "../../files/text_mistakes.ts";
import * as z from "../../files/zod.ts";
import { runLine } from "../../session/command_line.ts";
import { contextNames } from "../../session/folder/context_files.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { roundMode } from "../settings.ts";
import type { RoundMode } from "../terms.ts";

/** The file that holds the moves. */
export const DIALOGUE = "dialogue.json";

/** What a person does next. It has exactly one of `pick`, `reply`, `again`, `reject` and `conclude`. */
export interface Move {
  /** Ideas to take deeper: each an id, a unique end of one, or a card's number in the last round. */
  pick?: string[];
  reply?: string;
  /** With `reply`: every engine answers. */
  all?: boolean;
  /** Another round. */
  again?: { mode?: RoundMode; theme?: string };
  /** Turns down the whole of the last round. */
  reject?: boolean;
  /** With `reject`: why. */
  reason?: string;
  /** Asks what to do, in the light of the whole dialogue. */
  conclude?: boolean;
  /** With `conclude`: another engine or seat attacks the conclusion, and its author keeps or changes it. */
  challenge?: boolean;
  /** Files for the prompts of this turn and every later one, relative to the project folder. */
  context?: string[];
}

const KINDS = ["pick", "reply", "again", "reject", "conclude"] as const;

function schemaWith(context: z.ZodType<string[]>): z.ZodType<Move> {
  const yes = flag().refine(Boolean, "must be true").optional();
  return mapping({
    pick: list(text()).refine((ids) => ids.length > 0, "needs the id of an idea").optional(),
    reply: text().optional(),
    all: flag().optional(),
    again: mapping({ mode: roundMode.optional(), theme: text().optional() }).optional(),
    reject: yes,
    reason: text().optional(),
    conclude: yes,
    challenge: flag().optional(),
    context: context.optional(),
  }).refine(
    (move) => KINDS.filter((kind) => kind in move).length === 1,
    "must have exactly one of pick, reply, again, reject and conclude, and not an empty one",
  ).refine((move) => !move.all || move.reply, "has all, which goes only with reply")
    .refine((move) => !move.reason || move.reject, "has a reason, which goes only with reject")
    .refine(
      (move) => !move.challenge || move.conclude,
      "has challenge, which goes only with conclude",
    );
}

/** A move as a person gives it. Once it is saved, its `context` names the session's copies. */
export const moveSchema: z.ZodType<Move> = schemaWith(list(text()));

const dialogueSchema = z.array(schemaWith(contextNames));

/** The person's moves so far. The engines' side of the dialogue follows from these. */
export function readMoves(files: SessionFiles): Move[] {
  if (files.has(DIALOGUE) && conflictLine(files.read(DIALOGUE, LIMITS.json))) {
    throw new InputError(
      `Cannot read ${files.shown(DIALOGUE)}: it has a git merge conflict, as both sides went on ` +
        `with this riff. To keep both lines of moves: ${runLine(files.folder)}`,
    );
  }
  return files.readJson(DIALOGUE, dialogueSchema) ?? [];
}

/** Adds a move to the dialogue. */
export function saveMove(files: SessionFiles, move: Move): void {
  files.writeJson(DIALOGUE, [...readMoves(files), move]);
}

/** The name of a turn's call, or the start of each name if it makes several. A conclusion's folder has it too. */
export function turnCall(turn: number): string {
  return `turn-${turn}`;
}
