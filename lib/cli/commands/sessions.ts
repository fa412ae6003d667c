import { basename, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { number } from "../../files/fields.ts";
import { validate } from "../../files/validate.ts";
import * as z from "../../files/zod.ts";
import { listSessions, playSession, type SessionSummary } from "../../project/sessions.ts";
import { readSessionMd } from "../../session/folder/session_md.ts";
import { sessionKindOf } from "../../session/folder/session_topic.ts";
import { type Block, paragraph } from "../../text/document.ts";
import { counted, dollars } from "../../text/phrases.ts";
import { fitted } from "../../text/terminal.ts";
import type { Invocation, Output } from "../command.ts";
import { advance, playOptions } from "../session/advance.ts";
import { enterProject, namedSession } from "../session/locate.ts";
import { describeHowToGoOn } from "../session/session_output.ts";
import { screenOf } from "../terminal/screen.ts";

/** `riffloop step` */
export function step(invocation: Invocation): Promise<Output> {
  return advance(invocation, namedSession(invocation), "step");
}

/** `riffloop run` */
export async function run(invocation: Invocation): Promise<Output> {
  const folder = namedSession(invocation);
  const kind = sessionKindOf(folder);
  if (kind === "riff") return await (await import("./riff.ts")).runRiff(invocation, folder);
  if (kind === "interview") {
    return await (await import("./interview.ts")).runInterview(invocation, folder);
  }
  return await advance(invocation, folder);
}

/** `riffloop fork` */
export async function fork(invocation: Invocation): Promise<Output> {
  const { forkSession } = await import("../../project/fork_session.ts");
  const [at, name] = [ordinal(invocation, "at"), invocation.value("name")];
  const folder = await forkSession(namedSession(invocation), {
    ...playOptions(invocation, "run"),
    at,
    name,
  });
  invocation.progress.say(`The fork is ${basename(folder)}`);
  const isRiff = readSessionMd(folder).kind === "riff";
  return await (isRiff ? (await import("./riff.ts")).runRiff : advance)(
    invocation,
    folder,
    "redraw",
  );
}

/** `riffloop show` */
export async function show(invocation: Invocation): Promise<Output> {
  const page = invocation.has("html") && resolve(invocation.value("html")!);
  const folder = namedSession(invocation);
  const view = { round: ordinal(invocation, "round"), isPage: Boolean(page) };
  if (view.round && !["rally", "riff"].includes(readSessionMd(folder).kind)) {
    throw new InputError("Cannot show one round: only a rally or a riff has rounds");
  }
  const { state, document } = await playSession(folder, {
    ...playOptions(invocation, "read"),
    view,
  });
  if (page) {
    const { writePage } = await import("../write_page.ts");
    return { json: state, blocks: writePage(page, document, { folder }) };
  }
  return { json: state, blocks: [...document, ...describeHowToGoOn(invocation, state)] };
}

/** `riffloop list` */
export async function list(invocation: Invocation): Promise<Output> {
  enterProject(invocation);
  const text = invocation.args.join(" ");
  const sessions = await listSessions(".", text);
  const blocks: Block[] = [
    { verbatim: sessions.map(summaryLines).join("\n") },
    { list: sessions.flatMap(({ error }) => error ?? []) },
  ];
  const none = text
    ? `No session's name, topic or report holds "${text}".`
    : "There are no sessions yet. Start a rally, a riff or an interview.";
  return { json: sessions, blocks: sessions.length > 0 ? blocks : [paragraph(none)] };
}

/** Two lines that are never wrapped, so that the name can be copied. */
function summaryLines(summary: SessionSummary): string {
  const { session, kind, status, calls, costUsd, topic, changed } = summary;
  const facts = [kind ?? "?", status, counted(calls, "call"), costUsd !== null && dollars(costUsd)];
  const when = Temporal.Instant.from(changed).toZonedDateTimeISO(Temporal.Now.timeZoneId())
    .toPlainDateTime().toString({ smallestUnit: "minute" }).replace("T", " ");
  const about = fitted([when, topic && ` · ${topic}`], screenOf(Deno.stdout).columns - 4);
  return `${[basename(session), ...facts].filter(Boolean).join("  ")}\n  ${about}`;
}

function ordinal(invocation: Invocation, flag: string): number | undefined {
  const schema = number(z.number().int().min(1)).optional();
  return validate(invocation.value(flag), { schema, action: `use --${flag}` });
}
