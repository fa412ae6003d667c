// Photographs the report of the demo's run, for the README. It needs Chromium.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { namesIn } from "../lib/files/exists.ts";
import { tempFolder } from "../lib/files/temp_folder.ts";
import { runTool } from "../lib/loop_script/launcher/bundle.ts";
import { ROOT } from "./bundle.ts";

const picture = resolve(Deno.args[0] ?? join(ROOT, "docs", "report.png"));
const deno = [Deno.execPath(), "run", "-A"];

using scratch = tempFolder();
// The demo makes its project in the temporary folder.
Deno.env.set("TMPDIR", scratch.path);
await runTool([...deno, "demo/demo.ts"], ROOT);
const project = join(scratch.path, namesIn(scratch.path).find((name) => name.includes("demo"))!);
await runTool([...deno, join(ROOT, "mod.ts"), "loop", "report", "--html", "page.html"], project);
await runTool([
  "chromium",
  "--headless",
  // Its sandbox does not start in most containers, and this page runs no script.
  "--no-sandbox",
  "--host-resolver-rules=MAP * ~NOTFOUND",
  "--hide-scrollbars",
  "--window-size=980,612",
  `--user-data-dir=${join(scratch.path, "browser")}`,
  `--screenshot=${picture}`,
  pathToFileURL(join(project, "page.html")).href,
], project);
console.log(`Wrote ${picture}`);
