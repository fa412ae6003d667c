// What was found is saved with its turn, so that a session replays the same after the code has changed.
import * as z from "../../files/zod.ts";
import { type Moment, momentIn, momentSchema } from "../../session/moment.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { Briefing } from "../briefing/briefing.ts";
import { type Findings, findingsSchema } from "./citation.ts";
import type { Statement } from "./claims.ts";

/** Findings are by the fingerprint of a statement and of what the engines had been given. */
const savedSchema = momentSchema.extend({ findings: z.record(z.string(), findingsSchema) });

/** The findings of one turn. */
export interface SavedFindings {
  /** When the turn was first played. */
  moment?: Moment;
  /** The findings for each statement. Only one that is new, or was edited, is looked up. */
  of(statements: Statement[]): Promise<Findings[]>;
}

/** Opens a turn's findings. A turn that `wasPlayed` before riffloop looked anything up has none. */
export async function openFindings(
  files: SessionFiles,
  { file, briefing, wasPlayed }: { file: string; briefing: Briefing; wasPlayed: boolean },
): Promise<SavedFindings> {
  const { grounds, context, rules } = briefing;
  const known = files.readJson(file, savedSchema);
  if (!known && wasPlayed && rules.predatesEvidence) {
    return { of: (statements) => Promise.resolve(statements.map(() => ({}))) };
  }
  const { findings, ...moment } = known ?? { ...await momentIn(grounds.dir), findings: {} };
  const save = (): void => files.writeJson(file, { ...moment, findings });
  if (!known) save();

  const given = fingerprint([context, grounds.repo]);
  const keyOf = ({ texts, evidence }: Statement): string => fingerprint([given, texts, evidence]);
  return {
    moment,
    async of(statements) {
      const fresh = statements.filter((it) => !findings[keyOf(it)]);
      if (fresh.length > 0) {
        const { lookUp } = await import("./look_up.ts");
        const { commit } = known ? await momentIn(grounds.dir) : moment;
        const found = await lookUp(fresh, { ...grounds, commit });
        // Parsed, so that they are just as a replay will read them.
        const plain = z.array(findingsSchema).parse(JSON.parse(JSON.stringify(found)));
        fresh.forEach((it, index) => findings[keyOf(it)] = plain[index]!);
        save();
      }
      return statements.map((it) => findings[keyOf(it)]!);
    },
  };
}
