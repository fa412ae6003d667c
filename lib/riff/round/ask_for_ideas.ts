import ideasText from "../../../templates/prompts/riff-ideas.md" with { type: "text" };
import { isMapping, text, tidyKeys } from "../../files/fields.ts";
import { validate } from "../../files/validate.ts";
import * as z from "../../files/zod.ts";
import type { BuiltInQuestion } from "../../session/built_in_flow.ts";
import { template } from "../../session/prompt.ts";
import {
  dispensable,
  isEllipsis,
  missingJson,
  replySchema,
  valuesIn,
} from "../../session/replies/read_json_reply.ts";
import { counted, oneLine } from "../../text/phrases.ts";
import { briefed, type Briefing } from "../briefing/briefing.ts";
import { givenEvidence, wantedEvidence } from "../evidence/claims.ts";
import { IdeaIds, type Remembered } from "../merge/idea_ids.ts";
import { type Mode, MODES } from "../terms.ts";
import { ideaFields, type IdeaFile, type IdeaSet, type WrittenIdea } from "./round_files.ts";

const MOST_NOTED = 12;
const KEYS = ["ideas", "engine_notes", ...Object.keys(ideaFields)];

const ideaSchema = z.object({
  ...ideaFields,
  id: dispensable(text()),
  rationale: dispensable(text()),
  connection_to_theme: dispensable(text()),
  evidence: givenEvidence,
});

const notesSchema = dispensable(text());

/** Whose ideas these are. `name` is the engine's name in files, ids and tags. */
interface Author {
  name: string;
  modes: Mode[];
  earlier: readonly { id: string }[];
  memory?: Remembered;
}

/** Every valid idea in a reply, with its id corrected. It throws only if there is none. */
export function readIdeas(reply: string, author: Author, { isLenient = true } = {}): IdeaSet {
  const { name, modes, earlier, memory } = author;
  const objectsIn = (value: unknown): Record<string, unknown>[] =>
    [value].flat().map((it) => tidyKeys(it, KEYS)).filter(isMapping);
  const objectsWith = (...keys: string[]): Record<string, unknown>[] => {
    const isWanted = (value: unknown): boolean =>
      objectsIn(value).some((it) => keys.some((key) => it[key]));
    return valuesIn(reply, { isWanted, isLenient }).flatMap(objectsIn);
  };
  const written = objectsWith("ideas", "idea_text")
    .flatMap((it) => it.ideas ?? ("idea_text" in it ? it : []));
  const { valid, unreadable } = sift(written, modes.length === 1 ? modes[0] : undefined);
  if (valid.length === 0) throw new Error(unreadable[0] ?? missingJson(reply, "ideas"));
  const lost = (reply.match(/"idea_text"\s*:\s*"/g)?.length ?? 0) - written.length;
  if (lost > 0) unreadable.push(`Cannot read ${counted(lost, "idea")}: the JSON is broken there`);

  const hasRightId = ({ id = "", mode }: WrittenIdea): boolean =>
    id.replace(/-\d{2,3}$/, "-") === `${name}-${mode}-` && !memory?.used.has(id);
  const noted = objectsWith("engine_notes").findLast((it) => it.engine_notes);
  const notes = notesSchema.parse(noted?.engine_notes);
  const set = {
    engine: name,
    active_modes: modes,
    ...notes && !isEllipsis(notes) && { engine_notes: notes },
    ideas: valid.map((idea) => ({ ...idea, id: hasRightId(idea) ? idea.id : undefined })),
    ...unreadable.length > 0 && { unreadable: unreadable.slice(0, MOST_NOTED) },
  };
  return new IdeaIds(earlier, memory).assign([set])[0]!;
}

/** Sifts what was written into ideas, each once, and the reasons why the rest are none. */
function sift(written: unknown[], mode?: Mode): { valid: WrittenIdea[]; unreadable: string[] } {
  const valid = new Map<string, WrittenIdea>();
  const unreadable: string[] = [];
  written.forEach((value, index) => {
    try {
      const fields = { mode, ...Object(tidyKeys(value, KEYS)) };
      const idea = validate(fields, { schema: ideaSchema, action: `read idea ${index + 1}` });
      if (!isEllipsis(idea.idea_text)) valid.set(`${idea.mode} ${idea.idea_text}`, idea);
    } catch (error) {
      unreadable.push(oneLine((error as Error).message));
    }
  });
  return { valid: [...valid.values()], unreadable };
}

const ideasPrompt = template("riff-ideas", ideasText);

const wantedSchema = replySchema(z.object({
  ideas: z.array(
    z.object(ideaFields).omit({ id: true }).required().extend({ evidence: wantedEvidence }),
  ),
  engine_notes: z.string().optional(),
}));

/** The question that each engine gets in a fan-out. */
export function ideasQuestion(
  briefing: Briefing,
  author: Author & { engine: string; persona: string },
): BuiltInQuestion<IdeaFile> {
  const { engine, modes, persona } = author;
  return {
    engine,
    repo: briefing.repo,
    schema: wantedSchema,
    prompt: briefed(ideasPrompt, briefing, {
      values: {
        ...Object.fromEntries(MODES.map((mode) => [mode, modes.includes(mode)])),
        personas: briefing.personas || "open",
      },
      asides: {
        count: modes.length > 1 ? "2 to 3" : "3 to 4",
        first_mode: modes[0]!,
        personas: persona || "open",
      },
    }),
    read: (reply) => readIdeas(reply, author, briefing.rules),
  };
}
