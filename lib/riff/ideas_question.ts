import ideasText from "../../templates/prompts/riff-ideas.md" with { type: "text" };
import { z } from "../files/zod.ts";
import { template } from "../session/prompt.ts";
import { replySchema } from "../session/read_json_reply.ts";
import type { ToolQuestion } from "../session/tool.ts";
import type { Briefing } from "./briefing.ts";
import { MODES } from "./modes.ts";
import { type Author, readIdeas } from "./read_ideas.ts";
import { ideaFields, type IdeaFile } from "./round_files.ts";

const ideasPrompt = template("riff-ideas", ideasText);

const wantedSchema = replySchema(z.object({
  ideas: z.array(z.object(ideaFields).omit({ id: true }).required()),
  engine_notes: z.string().optional(),
}));

/** The question that each engine gets in a fan-out. */
export function ideasQuestion(
  briefing: Briefing,
  author: Author & { engine: string; personas: string[] },
): ToolQuestion<IdeaFile> {
  const { engine, modes, personas } = author;
  return {
    engine,
    repo: briefing.repo,
    schema: wantedSchema,
    prompt: ideasPrompt({
      ...briefing,
      ...Object.fromEntries(MODES.map((mode) => [mode, modes.includes(mode)])),
      personas: personas.join("; ") || "open",
    }, { count: modes.length > 1 ? "2 to 3" : "3 to 4", first_mode: modes[0]! }),
    read: (reply) => readIdeas(reply, author),
  };
}
