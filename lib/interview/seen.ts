// Answers that were read from a script hold a person's own lines too. So a session records what it
// was shown, and only a change from that is written.
import { exists } from "../files/exists.ts";
import { formatJson } from "../files/json.ts";
import { textIfAny } from "../files/read_text.ts";
import * as z from "../files/zod.ts";
import type { SessionFiles } from "../session/folder/session_files.ts";
import { fingerprint } from "../text/fingerprint.ts";
import { type PartialAnswers, partialAnswersSchema } from "./answers/answers.ts";

/** The file, in an interview's session. */
export const SEEN = "read-back.json";

const seenSchema = z.object({ fingerprints: z.string(), answers: partialAnswersSchema });

/** The text of that file, for answers that the script at `path` gives now. */
export function seenText(answers: PartialAnswers, path: string): string {
  return formatJson({ fingerprints: fingerprintsIn(path), answers });
}

/** What a session was shown. It is void once the script has been replaced, or patched from elsewhere. */
export function seenIn(files: SessionFiles, path: string): PartialAnswers | undefined {
  const seen = files.readJson(SEEN, seenSchema);
  return exists(path) && seen?.fingerprints === fingerprintsIn(path) ? seen.answers : undefined;
}

function fingerprintsIn(path: string): string {
  return fingerprint(textIfAny(path).match(/# riffloop fingerprint .*\S/g));
}
