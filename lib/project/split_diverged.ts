// Two people have gone on with one session, and git could not merge that. Both histories are kept whole.
import { basename, dirname, join } from "node:path";
import { InputError } from "../errors.ts";
import { textIfAny } from "../files/read_text.ts";
import { shownPath } from "../files/shown_path.ts";
import { conflictLine } from "../files/text_mistakes.ts";
import { writeText } from "../files/write_text.ts";
import { conflictSides, type MergeSide } from "../git/conflict_sides.ts";
import { runLine } from "../session/command_line.ts";
import { placeSession } from "../session/folder/create_session.ts";
import { lockSession } from "../session/folder/lock.ts";
import { SessionFiles } from "../session/folder/session_files.ts";
import type { CallerOptions } from "../session/replies/caller.ts";
import { shellWord, shortCommit } from "../text/phrases.ts";

/** Only riffloop writes these, so a conflict in one shows that both sides went on with the session. */
const HISTORY_FILE = /^(dialogue|calls\/[^/]*)\.json$/;

/** If a merge has mixed two histories, the session keeps ours. Theirs becomes a fork, which is returned. */
export async function splitDiverged(
  folder: string,
  options: CallerOptions,
): Promise<string | undefined> {
  const files = new SessionFiles(folder, true);
  const isMarked = (path: string): boolean => conflictLine(textIfAny(join(folder, path))) > 0;
  const findMarked = (): string | undefined =>
    ["dialogue.json", ...files.namesIn("calls").map((name) => `calls/${name}`)]
      .find((path) => HISTORY_FILE.test(path) && isMarked(path));
  if (!findMarked()) return;
  using _lock = await lockSession(folder, options);
  const marked = findMarked();
  if (!marked) return;
  const [ours, theirs] = await conflictSides(folder, marked) ?? [];
  if (!ours?.files.has("session.md") || !theirs?.files.has("session.md")) {
    throw new InputError(
      `Cannot read ${
        files.shown(marked)
      }: it has a git merge conflict, and git does not say from ` +
        "which commits. Make the merge again with git merge, or keep one side of each file by hand.",
    );
  }
  const differing = [...new Set([...ours.files.keys(), ...theirs.files.keys()])]
    .filter((path) => ours.files.get(path) !== theirs.files.get(path));
  const fork = await forkOf(theirs, folder);

  // The marked file goes last, so that if this is cut short, the next run does it all.
  for (const path of [...differing.filter((it) => it !== marked), marked]) {
    const [mine, other] = [await textOf(ours, path), await textOf(theirs, path)];
    const now = textIfAny(join(folder, path));
    // A person's notes, which git has merged, belong to both histories.
    if (path === "session.md" && !isMarked(path)) continue;
    if (hasOtherLines(now, `${mine}\n${other}`)) files.retire(path);
    if (mine === undefined) files.remove(path);
    else files.write(path, mine);
  }
  const message =
    `Both sides of the merge went on with ${basename(folder)}. It keeps the line of ` +
    `${shortCommit(ours.commit)}, and the other is now a session of its own: ${runLine(fork)}\n` +
    `To settle the conflict: git add ${
      [folder, fork].map((it) => shellWord(shownPath(it))).join(" ")
    }`;
  options.onEvent?.({ type: "notice", message });
  return fork;
}

/** Makes a session of one side. It is named after that commit, so that it is made only once. */
async function forkOf(side: MergeSide, folder: string): Promise<string> {
  const texts = new Map<string, string>();
  for (const path of side.files.keys()) texts.set(path, (await textOf(side, path))!);
  const original = basename(folder);
  const note = `Forked from ${original}, as commit ${shortCommit(side.commit)} had it.`;
  texts.set("session.md", `${texts.get("session.md")!.trimEnd()}\n\n${note}\n`);
  return placeSession(dirname(dirname(folder)), {
    name: `${original.slice(0, 67)}-fork-${shortCommit(side.commit)}`,
    stem: original,
    fill: (staging) => texts.forEach((text, path) => writeText(join(staging, path), text)),
    onTaken() {},
  });
}

async function textOf(side: MergeSide, path: string): Promise<string | undefined> {
  return side.files.has(path) ? new TextDecoder().decode(await side.read(path)) : undefined;
}

/** Whether a file has been written in since the merge. */
function hasOtherLines(text: string, known: string): boolean {
  const lines = new Set(known.split(/\r?\n/));
  // With merge.conflictStyle set to diff3, a conflict also shows the lines that both sides replaced.
  return text.replace(/^\|{7}.*\n[^]*?^={7}\r?$/gm, "").split(/\r?\n/)
    .some((line) => line && !lines.has(line) && !/^([<=>])\1{6}( |$)/.test(line));
}
