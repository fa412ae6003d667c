// Installs the `riffloop` command where `deno install` would, as a bundle that outlives this clone.
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { writeText } from "../lib/files/write_text.ts";
import { shellWord } from "../lib/text/phrases.ts";
import { BUNDLE_FLAGS } from "../lib/loop_script/launcher/pointers.ts";
import { bundle } from "./bundle.ts";

const root = resolve(Deno.env.get("DENO_INSTALL_ROOT") ?? join(homedir(), ".deno"));
const bin = join(root, "bin");
const home = join(root, "riffloop");
const fresh = `${home}.new`;

rmSync(fresh, { recursive: true, force: true });
await bundle(fresh);
rmSync(home, { recursive: true, force: true });
Deno.renameSync(fresh, home);

// This Deno is named by its path because, under npx, there is none on PATH.
const launcher = `#!/bin/sh
deno=${shellWord(Deno.execPath())}
[ -x "$deno" ] || deno=deno
exec "$deno" ${BUNDLE_FLAGS.join(" ")} ${shellWord(join(home, "lib", "mod.js"))} "$@"
`;
writeText(join(bin, "riffloop"), launcher, { mode: 0o755 });

console.log(`Installed ${join(bin, "riffloop")}`);
if (!Deno.env.get("PATH")?.split(delimiter).includes(bin)) {
  console.log(`Add its folder to your PATH:\n\n  export PATH=${shellWord(bin)}:"$PATH"\n`);
}
