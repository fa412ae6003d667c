import { basename, dirname, join, relative } from "node:path";
import { marksProject } from "../../../ecosystems/ecosystems.ts";
import { namesPath } from "../../../ecosystems/test_set_up.ts";
import { exists, namesIn } from "../../../files/exists.ts";
import { textIfAny } from "../../../files/read_text.ts";
import { INCLUDE_LIST } from "../../../loop_script/paths.ts";
import { listed } from "../../../text/phrases.ts";
import type { Needs } from "./needs.ts";

/** What to tell the person, if a failure in the worktree at `top` names something that only they have. */
export function leftBehindIn(
  output: string,
  { top, needs }: { top: string; needs: Needs },
): string {
  const ignored = needs.survey.status.ignored
    .filter((path) => !exists(join(top, path)) && namesPath(output, basename(path)));
  const manifests = needs.survey.tracked.filter(marksProject)
    .map((path) => ({ folder: join(top, dirname(path)), text: textIfAny(join(top, path)) }));
  const isUsed = (place: string): boolean =>
    namesPath(output, place) ||
    manifests.some(({ folder, text }) =>
      text.includes("../") && namesPath(text, relative(folder, place))
    );
  const beside = namesIn(dirname(needs.checkout.repository.top))
    .filter((name) => !exists(join(top, "..", name)) && isUsed(join(top, "..", name)));
  return [
    ignored.length > 0 &&
    `The failure names ${listed(ignored)}, which git ignores and only your checkout has. ` +
      `If it is needed, list it in ${INCLUDE_LIST}, or build it with --setup.`,
    beside.length > 0 &&
    `The project uses ../${beside[0]}, which is outside the repository, so no worktree has it. ` +
      "To work in your checkout instead, put LOOP_BRANCH= before the command.",
  ].filter(Boolean).join(" ");
}
