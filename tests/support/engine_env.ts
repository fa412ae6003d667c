import { shellWord } from "../../lib/text/phrases.ts";
import { RIFFLOOP, run } from "./run.ts";

await run([Deno.execPath(), "cache", "--no-check", RIFFLOOP.at(-1)]);

/** Under another HOME, Deno must be told where its packages are, and they must be there already. */
export const DENO_ENV = {
  DENO_DIR: JSON.parse((await run([Deno.execPath(), "info", "--json"])).stdout).denoDir,
  DENO_NO_UPDATE_CHECK: "1",
  NPM_CONFIG_REGISTRY: (await run(["npm", "config", "get", "registry"])).stdout.trim(),
};

/** Has a loop.sh run on this checkout, whatever else the machine has. */
export const ENGINE_ENV = { ...DENO_ENV, RIFFLOOP: RIFFLOOP.map(shellWord).join(" ") };
