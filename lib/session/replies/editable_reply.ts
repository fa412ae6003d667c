import * as z from "../../files/zod.ts";
import { byText } from "../../text/by_text.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import type { Editable } from "../built_in_flow.ts";
import type { SessionFiles } from "../folder/session_files.ts";
import type { OutcomeWithText } from "./read_reply.ts";

/** For each editable file, fingerprints of the reply it was made from and of what was written. */
const ORIGINS = "calls/origins.json";
const originsSchema = z.record(
  z.string(),
  z.object({ reply: z.string(), written: z.array(z.string()) }),
);

/**
 * Keeps a reply's value in a JSON file, which is the source from then on. A file that a person
 * edited or wrote is used as it stands, and no call is made. One that is untouched is written
 * again only when it is deleted or its reply changes.
 */
export async function editableReply<Value>(
  files: SessionFiles,
  options: Editable<Value> & {
    engine: string;
    fetch(): Promise<OutcomeWithText<Value>>;
    onEdited(wasWritten: boolean): void;
  },
): Promise<OutcomeWithText<Value>> {
  const { file, schema, engine } = options;
  const origins = (): z.output<typeof originsSchema> | undefined =>
    files.readOnce(ORIGINS, originsSchema);
  const look = (): { value?: Value; madeFrom?: string } => {
    const value = files.readJson(file, schema);
    const origin = origins()?.[file];
    const untouched = value !== undefined && origin?.written.includes(fingerprint(value));
    return { value, madeFrom: untouched ? origin?.reply : undefined };
  };
  const note = (origin: { reply: string; written: string[] }): void => {
    const all = Object.entries({ ...origins(), [file]: origin });
    files.writeJson(ORIGINS, Object.fromEntries(all.sort(([a], [b]) => byText(a, b))));
  };

  const before = look();
  if (before.value !== undefined && !before.madeFrom) {
    options.onEdited(origins()?.[file] !== undefined);
    return { ok: true, value: before.value, engine };
  }
  const reply = await options.fetch();
  // Looked at again, because a person may have edited the file while the call was out.
  const { value, madeFrom } = look();
  const from = fingerprint(reply.text ?? "");
  if (value !== undefined && (!madeFrom || (reply.ok && madeFrom === from))) {
    return { ok: true, value, engine: reply.ok ? reply.engine : engine };
  }
  if (!reply.ok) return reply;

  // Both the old and the new content count as untouched until the write is known to be done.
  const fresh = schema.parse(reply.value);
  const written = [fingerprint(fresh)];
  if (value !== undefined) note({ reply: madeFrom!, written: [fingerprint(value), ...written] });
  else note({ reply: from, written });
  files.writeJson(file, fresh);
  note({ reply: from, written });
  return { ...reply, value: fresh };
}
