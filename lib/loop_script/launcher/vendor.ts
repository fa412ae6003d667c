import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../errors.ts";
import { exists } from "../../files/exists.ts";
import { shownPath } from "../../files/shown_path.ts";
import { changeDisk, UNFINISHED, writeText } from "../../files/write_text.ts";
import { VENDORED } from "../paths.ts";
import { refuseIfRunning } from "../running_loop.ts";
import { writeBundle } from "./bundle.ts";
import { engineScript } from "./pointers.ts";

const CODE = "engine";

// These keep the project's own settings from ignoring, converting or misreading the copy.
const SETTINGS = {
  ".gitignore": "!*\n",
  ".gitattributes": "* -text linguist-generated\n",
  "package.json": '{ "type": "module" }\n',
};

/** Writes a copy of this riffloop beside the script in `dir`, for committing. Returns its folder. */
export async function vendorEngine(dir: string): Promise<string> {
  const folder = resolve(dir, VENDORED);
  if (exists(folder) && !exists(join(folder, "engine.sh"))) {
    throw new InputError(
      `Cannot write ${shownPath(folder)}: it holds something else. Move that away.`,
    );
  }
  refuseIfRunning(dir, `write ${shownPath(folder)}`);
  // It is built aside, because the copy that it replaces may be the one that is running.
  const staging = folder + UNFINISHED;
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  try {
    remove(staging);
    const launcher = engineScript({ path: `${VENDORED}/${CODE}/mod.js`, isBundle: true });
    for (const [name, text] of Object.entries({ ...SETTINGS, "engine.sh": launcher })) {
      writeText(join(staging, name), text);
    }
    await writeBundle(staging, CODE);
    changeDisk(folder, () => {
      remove(folder);
      Deno.renameSync(staging, folder);
    });
    return folder;
  } finally {
    remove(staging);
  }
}
