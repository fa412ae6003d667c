// Stock macOS has bash 3.2 and BSD tools, which the suite's own machine seldom has.
import { join } from "node:path";
import { ROOT } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { TEMPLATE } from "./project.ts";

// What is forbidden, with a line that each pattern must catch.
const FORBIDDEN = {
  "associative arrays, namerefs": [/\b(declare|local|typeset) +-\w*[Anglu]/, "local -A seen"],
  "mapfile, coproc": [/\b(mapfile|readarray|coproc)\b/, "mapfile -t lines"],
  "case conversion, @Q": [/\$\{\w+(\[.*?\])?(\^|,|@\w\})/, "echo ${name^^}"],
  "negative subscripts": [/\$\{\w+\[-\d|\$\{\w+:\d*:-\d/, "echo ${list[-1]}"],
  "newer operators": [/\|&|&>>|;;?&|\{\w+\}[<>]|\[\[? -v /, "make |& tee log"],
  "newer options": [/\bwait -[nfp]|\bread .*-(N|i|t *\d*\.)|globstar|lastpipe/, "wait -n"],
  "newer variables": [/BASHPID|EPOCH(SECONDS|REALTIME)|SRANDOM|%\(.*\)T/, "echo $BASHPID"],
  "set -u, which trips on an empty array": [/^\s*set .*(-\w*u|nounset)/, "set -euo pipefail"],
  "tools that macOS lacks": [
    /(^|[|;&(])\s*(jq|timeout|flock|setsid|realpath|sha256sum|md5sum|tac|nproc|stdbuf)\s/,
    "x=$(jq .id plan.json)",
  ],
  "GNU-only flags": [
    /\b(sed -\w*[irz]|grep -\w*P|date -\w*d|date .*%N|stat -c|readlink -f|mktemp .*-p|mv -\w*[Tt])/,
    "sed -i s/a/b/ file",
  ],
  "GNU long flags": [/\b(cat|cp|mv|rm|mkdir|mktemp|sed|tr|head|tail|date) .*--\w/, "rm --force a"],
};

const HELPERS = ["hook.sh", "engine.sh"].map((name) =>
  Deno.readTextFileSync(join(ROOT, "templates/loop", name))
);
const SHELL_LINES = [TEMPLATE, ...HELPERS].join("\n").split("\n").filter((line) =>
  !/^\s*#/.test(line)
);

describe("loop.sh portability", () => {
  for (const [kind, [pattern, example]] of Object.entries(FORBIDDEN)) {
    it(`uses no ${kind}`, () => {
      assert.match(example, pattern);
      assert.deepEqual(SHELL_LINES.filter((line) => pattern.test(line)), []);
    });
  }
});
