// riffloop as it is installed, and the loop that it is compared with.
import { dirname } from "node:path";
import { run } from "../support/run.ts";
import { ROOT, scratch } from "../support/scratch.ts";

export const RALPHY = "ralphy-cli@4.7.2";

/** What a command that must succeed printed. */
export async function output(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  if (code !== 0) throw new Error(`Cannot run ${command.join(" ")}: ${stderr}`);
  return stdout.trim();
}

export async function installedTools() {
  const root = scratch();
  await output([Deno.execPath(), "task", "install"], {
    cwd: ROOT,
    env: { DENO_INSTALL_ROOT: root.dir },
  });
  const ralphy = await output(
    ["npm", "exec", "--yes", "--ignore-scripts", `--package=${RALPHY}`, "-c", "command -v ralphy"],
  );
  const node = dirname(await output(["node", "-p", "process.execPath"]));
  return {
    ralphy,
    /** How to run either tool in a scripted project. */
    optionsFor: ({ dir, home, person }, env) => ({
      cwd: dir,
      clearEnv: true,
      env: {
        // Deno keeps compiled code there, as it does in a real home after the first run.
        DENO_DIR: root.path("cache"),
        HOME: home.dir,
        XDG_STATE_HOME: person.path(".local/state"),
        ...env,
        PATH: `${home.path("bin")}:${root.path("bin")}:${node}:/usr/bin:/bin`,
      },
    }),
    [Symbol.dispose]: () => root[Symbol.dispose](),
  };
}
