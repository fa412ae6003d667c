import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The repository's root. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A throw-away folder holding `files`. Declare it with `using` and it is removed afterwards. */
export function scratch(files = {}, { prefix = "riffloop-test-" } = {}) {
  const dir = Deno.realPathSync(Deno.makeTempDirSync({ prefix }));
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
