import { basename } from "node:path";
import { listSessions } from "../../project/sessions.ts";
import { findSession } from "../../session/folder/find_session.ts";
import { readSessionMd } from "../../session/folder/session_md.ts";
import { type Block, paragraph } from "../../text/document.ts";
import { dollars } from "../../text/phrases.ts";
import { advance, playAsAsked } from "../advance.ts";
import type { Invocation, Output } from "../command.ts";
import { nextSteps } from "../session_output.ts";

/** `riffloop step` */
export function step(call: Invocation): Promise<Output> {
  return advance(call, findSession(".", call.args[0]!), "step");
}

/** `riffloop run` */
export async function run(call: Invocation): Promise<Output> {
  const folder = findSession(".", call.args[0]!);
  const { kind } = readSessionMd(folder);
  if (kind === "riff") return await (await import("./riff.ts")).runRiff(call, folder);
  if (kind === "interview") {
    return await (await import("./interview.ts")).runInterview(call, folder);
  }
  return await advance(call, folder);
}

/** `riffloop show` */
export async function show(call: Invocation): Promise<Output> {
  const { state, document } = await playAsAsked(call, findSession(".", call.args[0]!), "read");
  const page = call.value("html");
  if (page) {
    return { json: state, blocks: (await import("../write_page.ts")).writePage(page, document) };
  }
  return { json: state, blocks: [...document, ...nextSteps(call, state)] };
}

/** `riffloop list` */
export async function list(): Promise<Output> {
  const sessions = await listSessions(".");
  const rows = sessions.map(({ session, kind, status, calls, costUsd }) => [
    basename(session),
    kind ?? "?",
    status,
    String(calls),
    costUsd === null ? "–" : dollars(costUsd),
  ]);
  const blocks: Block[] = [
    { table: [["Session", "Kind", "Status", "Calls", "Cost"], ...rows] },
    { list: sessions.flatMap(({ error }) => error ?? []) },
  ];
  const none = paragraph("There are no sessions yet. Start a rally, a riff or an interview.");
  return { json: sessions, blocks: sessions.length > 0 ? blocks : [none] };
}
