import { InputError } from "../errors.ts";
import { z } from "../files/zod.ts";
import type { ToolContext } from "../session/tool.ts";
import { DIALOGUE } from "./moves.ts";
import { findIdea, type Riff, type TaggedIdea } from "./riff.ts";
import { ideaFields } from "./round_files.ts";

const PICKS = "calls/picks.json";

const picksSchema = z.array(
  z.object({ ...ideaFields, id: z.string(), engine: z.string(), tag: z.string() }),
);

/** The ideas with these ids. Each is copied, so that a pick outlives a refresh of its round. */
export function pickedIdeas(
  { files, warn }: Pick<ToolContext<unknown>, "files" | "warn">,
  { ids, riff }: { ids: string[]; riff: Riff },
): TaggedIdea[] {
  const saved = files.readJson(PICKS, picksSchema) ?? [];
  const picked = ids.map((id) => {
    const current = findIdea(riff, id);
    if (current) return current;
    const copy = saved.find((idea) => idea.id.toLowerCase() === id.toLowerCase());
    if (!copy) {
      throw new InputError(
        `Cannot use ${files.shown(DIALOGUE)}: it picks "${id}", but no earlier round has an ` +
          "idea with that id. Correct it, or delete that move.",
      );
    }
    warn(`No round's files hold ${id} any more, so your pick keeps the words that it had.`);
    return copy;
  });
  const byId = new Map([...saved, ...picked].map((idea) => [idea.id, idea]));
  files.writeJson(PICKS, picksSchema.parse([...byId.values()]));
  return picked;
}
