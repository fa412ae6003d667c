import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The repository's root. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Where the tests keep what they install. */
export const CACHE = join(
  Deno.env.get("XDG_CACHE_HOME") || join(homedir(), ".cache"),
  "riffloop-tests",
);

/** A confined run may write to the temporary folders. Under another HOME, it may not write here. */
export const OUT_OF_REACH = /^(\/var)?\/tmp\//.test(CACHE)
  ? "/var/cache/riffloop-tests"
  : join(CACHE, "scratch");

/** A throw-away folder holding `files`. Declare it with `using` and it is removed afterwards. */
export function scratch(files = {}, { prefix = "riffloop-test-", within } = {}) {
  if (within) Deno.mkdirSync(within, { recursive: true });
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix, dir: within }));
  const folder = {
    dir,
    path: (...parts) => join(dir, ...parts),
    read: (name) => Deno.readTextFileSync(join(dir, name)),
    json: (name) => JSON.parse(folder.read(name)),
    has: (name) => existsSync(join(dir, name)),
    remove: (name) => Deno.removeSync(join(dir, name), { recursive: true }),
    write(name, content, options = {}) {
      Deno.mkdirSync(dirname(join(dir, name)), { recursive: true });
      Deno.writeTextFileSync(join(dir, name), content, options);
    },
    edit: (name, change) => folder.write(name, change(folder.read(name))),
    [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }),
  };
  for (const [name, content] of Object.entries(files)) folder.write(name, content);
  return folder;
}
