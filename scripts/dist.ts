// Builds an npm tarball that gives the `riffloop` command to a machine that has only Node.
import { join } from "node:path";
import project from "../deno.json" with { type: "json" };
import { formatJson } from "../lib/files/json.ts";
import { writeText } from "../lib/files/write_text.ts";
import { runTool } from "../lib/loop_script/launcher/bundle.ts";
import { BUNDLE_FLAGS } from "../lib/loop_script/launcher/pointers.ts";
import { bundle, ROOT } from "./bundle.ts";

const manifest = {
  name: "riffloop",
  version: project.version,
  description: "From a vague topic to finished, checked work, with the AI tools that you have.",
  license: project.license,
  type: "module",
  bin: { riffloop: "riffloop.cjs" },
  os: ["darwin", "linux"],
  dependencies: { deno: Deno.version.deno },
};

// It starts Deno itself, not through the package's own launcher, which would not pass on a signal.
const launcher = `#!/usr/bin/env node
const deno = require("deno/install_api.cjs").runInstall();
const args = [...${
  JSON.stringify(BUNDLE_FLAGS)
}, __dirname + "/lib/mod.js", ...process.argv.slice(2)];
const child = require("node:child_process").spawn(deno, args, { stdio: "inherit" });
for (const signal of ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => {
  process.exit(code ?? 128 + require("node:os").constants.signals[signal]);
});
`;

const folder = Deno.makeTempDirSync({ prefix: "riffloop-dist-" });
try {
  await bundle(folder);
  writeText(join(folder, "package.json"), formatJson(manifest));
  writeText(join(folder, "riffloop.cjs"), launcher, { mode: 0o755 });
  Deno.mkdirSync(join(ROOT, "dist"), { recursive: true });
  const tarball = await runTool(["npm", "pack", "--pack-destination", join(ROOT, "dist")], folder);
  console.log(`Built it. To install it: npm i -g ./dist/${tarball.trim()}`);
} finally {
  Deno.removeSync(folder, { recursive: true });
}
