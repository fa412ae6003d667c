// What was found is saved with its turn, so that a session replays the same after the code has changed.
import * as z from "../../files/zod.ts";
import { type Moment, momentIn, momentSchema } from "../../session/moment.ts";
import type { SessionFiles } from "../../session/folder/session_files.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { Briefing } from "../briefing/briefing.ts";
import { type CitationFindings, findingsSchema } from "./citation.ts";
import type { CitingText } from "./claims.ts";

/** Each finding is kept under a fingerprint of the citing text and of the context that the engines had. */
const savedSchema = momentSchema.extend({ findings: z.record(z.string(), findingsSchema) });

/** The findings of one turn. */
export class SavedFindings {
  #saved?: z.output<typeof savedSchema>;
  #isLookUpOff: boolean;

  /**
   * A turn that `wasPlayed` before riffloop looked anything up has no findings, and so keeps its labels,
   * unless one of its calls is made anew.
   */
  constructor(
    private readonly files: SessionFiles,
    private readonly turn: { file: string; briefing: Briefing; wasPlayed: boolean },
  ) {
    this.#saved = files.readJson(turn.file, savedSchema);
    this.#isLookUpOff = !this.#saved && turn.wasPlayed &&
      turn.briefing.rules.predatesEvidence === true;
  }

  /** Whether this is a turn from before riffloop looked anything up. */
  get isLookUpOff(): boolean {
    return this.#isLookUpOff;
  }

  /** When something was last looked up. */
  get moment(): Moment | undefined {
    return this.#saved && momentSchema.parse(this.#saved);
  }

  /** Says that a call is being made, so that what the turn cites is looked up from now on. */
  async turnLookUpOn(): Promise<void> {
    this.#isLookUpOff = false;
    await this.of([]);
  }

  /** The findings for each statement. Only one that is new, or was edited, is looked up. */
  async of(statements: CitingText[]): Promise<CitationFindings[]> {
    if (this.#isLookUpOff) return statements.map(() => ({}));
    const { file, briefing: { grounds, context } } = this.turn;
    const given = fingerprint([context, grounds.repo]);
    const keyOf = ({ texts, evidence }: CitingText): string =>
      fingerprint([given, texts, evidence]);
    const fresh = statements.filter((it) => !this.#saved?.findings[keyOf(it)]);
    if (!this.#saved || fresh.length > 0) {
      const moment = await momentIn(grounds.dir);
      const found = await (await import("./look_up.ts")).lookUp(fresh, { ...grounds, ...moment });
      const added = Object.fromEntries(fresh.map((it, index) => [keyOf(it), found[index]]));
      // By way of JSON, so that they are just as a replay will read them.
      const json = JSON.stringify({ ...moment, findings: { ...this.#saved?.findings, ...added } });
      this.#saved = savedSchema.parse(JSON.parse(json));
      this.files.writeJson(file, this.#saved);
    }
    return statements.map((it) => this.#saved!.findings[keyOf(it)]!);
  }
}
