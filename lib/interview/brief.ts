// What an interview starts from: a person's words, a session, or a file such as an issue or a PRD.
import { basename, join, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { exists, isFolder } from "../files/exists.ts";
import { readText } from "../files/read_text.ts";
import { runLine } from "../session/command_line.ts";
import { findSession } from "../session/folder/find_session.ts";
import { readSessionMd } from "../session/folder/session_md.ts";
import { play, savedSession } from "../session/play.ts";
import { oneLine, shellWord } from "../text/phrases.ts";

interface Sources {
  objective?: string;
  from?: string;
  draft?: string;
}

/** The text to start from, which may be "", and the folder of the session that it came from, if any. */
export async function briefOf(
  dir: string,
  sources: Sources,
): Promise<{ brief: string; session?: string }> {
  const { objective = "", from, draft } = sources;
  const path = resolve(dir, from ?? "");
  const isFile = exists(path) && !isFolder(path);
  if (isFile && !draft) {
    throw new InputError(
      `Cannot start from ${from}: a file needs a model to read it. Add --draft ENGINE.`,
    );
  }
  const session = from === undefined || isFile ? undefined : findSession(dir, from);
  const found = session ? await textOf(session, { dir, draft }) : isFile ? readText(path) : "";
  const brief = [objective.trim(), found.trim()].filter(Boolean).join("\n\n");
  if (draft && !brief) {
    throw new InputError(
      "Cannot draft from nothing. Give --objective TEXT, --from FILE or --from SESSION.",
    );
  }
  return { brief, session };
}

/** A riff's pick. A model is given the session's whole report too, for what was said on the way. */
async function textOf(
  folder: string,
  { dir, draft }: { dir: string; draft?: string },
): Promise<string> {
  if (!draft) return await pickedIdea(dir, folder);
  const pick = readSessionMd(folder).kind === "riff" ? await pickedIdea(dir, folder) : "";
  return `${pick}\n\n${readText(join(folder, "report.md"))}`;
}

async function pickedIdea(dir: string, folder: string): Promise<string> {
  const { riffFlow } = await import("../riff/riff_flow.ts");
  const { lastPick } = await import("../riff/riff.ts");
  const { state } = await play(savedSession(folder, riffFlow), { dir, runMode: "read" });
  const picked = state.result ? lastPick(state.result) : [];
  if (picked.length > 0) return picked.map(({ idea_text }) => oneLine(idea_text)).join("\n");
  const name = basename(folder);
  throw new InputError(
    `Cannot start from ${name}: ` +
      (state.result
        ? `no idea was picked. Pick one with: riffloop riff pick ${shellWord(name)} ID`
        : `its last turn is not finished. Finish it with: ${runLine(name)}`),
  );
}
