// Runs every benchmark, or the ones named, and fails if a target is missed.
import { screenOf } from "../../lib/cli/terminal/screen.ts";
import { toTerminal } from "../../lib/text/terminal.ts";

const ALL = [
  "commands",
  "sessions",
  "citations",
  "outline",
  "patch",
  "loop",
  "lanes",
  "queue",
  "set_up",
  "protection",
];

const rows = [];
for (const name of Deno.args.length > 0 ? Deno.args : ALL) {
  console.error(`Measuring ${name}…`);
  rows.push(...await (await import(`./${name}.ts`)).default());
}
const cells = rows.map((
  { work, measured, target, ok },
) => [work, measured, target, ok ? "ok" : "MISSED"]);
console.log(
  toTerminal([{ table: [["Work", "Measured", "Target", ""], ...cells] }], screenOf(Deno.stdout)),
);
Deno.exitCode = rows.every(({ ok }) => ok) ? 0 : 1;
