// Compares the outline with unbash over every bash script with functions in the given folders:
//   corpus=$(mktemp -d)
//   (cd "$corpus" && apt-get download bash-completion && dpkg -x ./*.deb .)
//   deno run -A tests/bash/corpus.ts "$corpus"
// It compares the offsets of every top-level statement, function body statement and comment line.
// Exits 1 if fewer than 99% are read, or if any is read differently.
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../lib/errors.ts";
import { functionsOf, outline } from "../../lib/loop_script/bash/outline.ts";
import { readScript } from "../../lib/loop_script/bash/read_script.ts";
import { oracle } from "./oracle.ts";

const SHELL_NAME = /\.(ba)?sh$|\/bash_completion$|\/(completions|bash_completion\.d)\//;
const SHELL_START = /^#!.*\b(ba|da)?sh\b/;

function* filesIn(folder) {
  for (const entry of Deno.readDirSync(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory) yield* filesIn(path);
    else if (entry.isFile) yield path;
  }
}

function unlessRefused(read) {
  try {
    return { value: read() };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { refusal: error.message };
  }
}

const tally = { agreed: 0, refused: 0, wrong: 0 };
let functions = 0;
for (const path of Deno.args.flatMap((folder) => [...filesIn(folder)])) {
  const source = unlessRefused(() => readScript(path)).value;
  if (!source || !(SHELL_NAME.test(path) || SHELL_START.test(source))) continue;
  const expected = oracle(source);
  if (!expected) {
    console.log(`skipped ${path}: unbash cannot parse it`);
    continue;
  }
  const { value, refusal } = unlessRefused(() => outline(source));
  const defined = functionsOf(expected).length;
  if (!defined && !(value && functionsOf(value).length)) continue;

  functions += defined;
  const verdict = refusal ? "refused" : isDeepStrictEqual(value, expected) ? "agreed" : "wrong";
  tally[verdict]++;
  if (verdict !== "agreed") console.log(`${verdict} ${path} ${refusal ?? ""}`);
}

const { agreed, refused, wrong } = tally;
const scripts = agreed + refused + wrong;
console.log(
  `${scripts} scripts with ${functions} functions: ${agreed} agree, ${refused} refused, ${wrong} wrong`,
);
Deno.exit(scripts > 0 && wrong === 0 && agreed >= 0.99 * scripts ? 0 : 1);
