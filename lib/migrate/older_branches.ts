// Format 2 kept a list of the branches that had had a run, apart from those runs.
import { join } from "node:path";
import { exists, namesIn } from "../files/exists.ts";
import { jsonAt, readJson } from "../files/json.ts";
import * as z from "../files/zod.ts";
import { fingerprint } from "../text/fingerprint.ts";

const entrySchema = z.object({
  name: z.string(),
  repository: z.string(),
  prefix: z.string(),
  home: z.string(),
  is_own: z.boolean(),
  started: z.number(),
});

/** The branches in that list. Each leaves it when its run is converted. */
export function olderBranchesIn(commonDir: string): z.output<typeof entrySchema>[] {
  const folder = listIn(commonDir);
  return namesIn(folder).map((name) => join(folder, name, "branch.json"))
    .filter(exists).map((file) => readJson(file, entrySchema));
}

/** The folder of a branch's entry, if the list has it. */
export function entryFolderOf(
  branch: { repository: string; name: string; home: string },
): string | undefined {
  const folder = join(listIn(branch.repository), fingerprint(branch.name));
  const isIt = jsonAt(join(folder, "branch.json"), entrySchema)?.home === branch.home;
  return isIt ? folder : undefined;
}

function listIn(commonDir: string): string {
  return join(commonDir, "riffloop", "branches");
}
