import { join } from "node:path";
import { shellWord } from "../../lib/text/phrases.ts";
import { printedOnce, RIFFLOOP } from "./run.ts";
import { ROOT } from "./scratch.ts";

await printedOnce("CACHED", [Deno.execPath(), "cache", "--no-check", join(ROOT, "mod.ts")]);

/** Under another HOME, Deno must be told where its packages are, and they must be there already. */
export const DENO_ENV = {
  DENO_DIR: JSON.parse(await printedOnce("DENO", [Deno.execPath(), "info", "--json"])).denoDir,
  DENO_NO_UPDATE_CHECK: "1",
  NPM_CONFIG_REGISTRY: await printedOnce("REGISTRY", ["npm", "config", "get", "registry"]),
};

/** Has a loop.sh run on this checkout, whatever else the machine has. */
export const ENGINE_ENV = { ...DENO_ENV, RIFFLOOP: RIFFLOOP.map(shellWord).join(" ") };
