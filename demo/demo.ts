// Replays the example sessions through the real command line, in a scratch folder.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { screenOf } from "../lib/cli/terminal/screen.ts";
import { heading, paragraph } from "../lib/text/document.ts";
import { shellWord } from "../lib/text/phrases.ts";
import { toTerminal } from "../lib/text/terminal.ts";

const ROOT = join(import.meta.dirname!, "..");
const RIFFLOOP = [Deno.execPath(), "run", "-A", join(ROOT, "mod.ts")];
const dir = Deno.makeTempDirSync({ prefix: "riffloop-demo-" });
// Outside its scratch folder, the demo leaves nothing behind.
Deno.env.set("XDG_STATE_HOME", join(dir, ".state"));

function chapter(title: string, text: string): void {
  const blocks = [heading(1, `Demo: ${title}`), paragraph(text)];
  console.log(`\n${toTerminal(blocks, screenOf(Deno.stdout))}`);
}

async function run(command: string[], { quiet = false, exit = 0 } = {}): Promise<void> {
  if (!quiet) console.log(`$ ${command.map(shellWord).join(" ")}\n`);
  const [program, ...args] = command.flatMap((word) => word === "riffloop" ? RIFFLOOP : word);
  const stdout = quiet ? "null" : "inherit";
  const child = new Deno.Command(program!, { args, cwd: dir, stdin: "null", stdout }).spawn();
  const { code } = await child.status;
  if (code === exit) return;
  console.error(`The demo stopped: ${command.slice(0, 2).join(" ")} exited with ${code}.`);
  Deno.exit(1);
}

/** Copies an example's settings, moves and replies, and nothing that riffloop derives from them. */
function copyReplies(example: string): void {
  const derived =
    /(\.prompt\.md|\.meta\.json|(origins|ids|picks)\.json|report\.md|(round|turn)-\d)$/;
  cpSync(join(ROOT, "sessions", example), join(dir, "sessions", example), {
    recursive: true,
    filter: (path) => !derived.test(path),
  });
}

cpSync(join(ROOT, "demo", "project"), dir, { recursive: true });
await run(["riffloop", "init"], { quiet: true });

chapter(
  "1. rally",
  "Two models question each other. Scripted: the replies, which are model-written examples. " +
    "Real: the parsing and the report.",
);
copyReplies("example-rally");
await run(["riffloop", "run", "example-rally"]);

chapter(
  "2. riff",
  "Two engines brainstorm, a judge checks them, and a person picks, replies and has a conclusion " +
    "challenged. Scripted: the replies and the moves. Real: the citations, which are looked up, and " +
    "the merge, which puts the lone, grounded idea first.",
);
copyReplies("example-riff");
await run(["riffloop", "show", "example-riff", "--round", "1"]);
console.log();
await run(["riffloop", "run", "example-riff"]);

chapter(
  "3. interview",
  "The conclusion becomes an objective that a script can check. Scripted: the answers. " +
    "Real: the patch to a blank loop.sh.",
);
cpSync(join(ROOT, "sessions", "example-interview", "answers.yaml"), join(dir, "answers.yaml"));
await run(["riffloop", "interview", "--answers", "answers.yaml", "--yes"]);

chapter(
  "4. loop.sh",
  "Scripted: the agent, whose first flaky.py has a bug. Real: the loop, and the tests that find it.",
);
const agent = [Deno.execPath(), "run", "-A", join(ROOT, "demo", "agent.ts")];
Deno.env.set("LOOP_AGENT", agent.map(shellWord).join(" "));
await run(["./loop.sh", "custom"]);

chapter(
  "5. tests that pass already",
  "Now the tests pass before the next job begins, as they do in most real work. Scripted: a lazy " +
    "agent, which adds a comment and says that it has finished. Real: the loop does not believe it.",
);
const objective = "flaky.py --count prints how many tests are flaky";
const flags = ["--check", "sh tests/check.sh", "--agent", "custom", "--yes"];
await run(["riffloop", "loop", "start", ...flags, objective], { exit: 7 });

chapter(
  "6. the proof",
  "Scripted: the agent, which now does the work. Real: its new test is run on the old code too, " +
    'and only because it fails there is the run "Done".',
);
await run(["riffloop", "loop", "note", "A comment is not a feature. Build it, and test it."]);
await run(["riffloop", "loop", "resume"]);

chapter("over to you", `Everything that the demo made is in ${dir}. For real use:`);
console.log(`  npx -y deno@2.9.6 task install    # here; gives you the riffloop command

  riffloop doctor                   # in your own project: which AI tools are ready?
  riffloop loop start "parse() supports repeated flags" --check "npm test"

docs/first-run.md walks through such a run, and docs/decision.md through a rally and a riff.
`);
