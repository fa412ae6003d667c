// Where the common toolchains keep what they download and compile. A confined run may write there.
import { join } from "node:path";
import type { Environment } from "../process/environment.ts";

/** The places of one tool. A path that comes from a variable is undefined if that is not set. */
interface Cache {
  /** If this is installed, its folders are made in advance, since a confined program could not. */
  program?: string;
  paths: (string | undefined)[];
}

/** The caches and package stores. A tool's settings, and the programs that it installs, are left out where they can be. */
export function cachesIn({ env, home, xdg }: Environment): Cache[] {
  const at = (...paths: string[]): string[] => paths.map((path) => join(home, path));
  const inside = (folder: string, ...names: string[]): string[] =>
    names.map((it) => join(folder, it));
  const cargo = env.CARGO_HOME || join(home, ".cargo");
  const go = env.GOPATH?.split(":")[0] || join(home, "go");
  return [
    // pip, uv, Poetry, Deno, Go's compiler, Corepack, Composer, ccache, Playwright and many more.
    { program: "sh", paths: [xdg.cache] },
    { program: "npm", paths: [env.npm_config_cache || env.NPM_CONFIG_CACHE || join(home, ".npm")] },
    { program: "pnpm", paths: [env.PNPM_HOME || join(xdg.data, "pnpm"), join(xdg.state, "pnpm")] },
    {
      program: "yarn",
      paths: [env.YARN_CACHE_FOLDER, env.YARN_GLOBAL_FOLDER, ...at(".yarn/berry")],
    },
    { program: "bun", paths: inside(env.BUN_INSTALL || join(home, ".bun"), "install/cache") },
    { program: "deno", paths: [env.DENO_DIR] },
    { program: "node", paths: [env.NODE_COMPILE_CACHE, env.COREPACK_HOME] },
    { program: "python3", paths: [env.PIP_CACHE_DIR, env.POETRY_CACHE_DIR, env.PRE_COMMIT_HOME] },
    {
      program: "uv",
      paths: [env.UV_CACHE_DIR, env.UV_PYTHON_INSTALL_DIR || join(xdg.data, "uv/python")],
    },
    { program: "go", paths: [join(go, "pkg"), env.GOMODCACHE, env.GOCACHE] },
    { program: "cargo", paths: [...inside(cargo, "registry", "git"), env.CARGO_TARGET_DIR] },
    { paths: inside(cargo, ".package-cache", ".package-cache-mutate") },
    { paths: [env.RUSTUP_HOME || join(home, ".rustup"), env.CCACHE_DIR, env.SCCACHE_DIR] },
    {
      program: "java",
      paths: [
        ...at(".m2/repository", ".m2/wrapper"),
        env.GRADLE_USER_HOME || join(home, ".gradle"),
      ],
    },
    { program: "sbt", paths: at(".sbt", ".ivy2") },
    {
      program: "dotnet",
      paths: [...at(".nuget", ".dotnet"), join(xdg.data, "NuGet"), env.NUGET_PACKAGES],
    },
    { program: "bundle", paths: at(".bundle/cache") },
    { program: "mix", paths: at(".hex", ".mix") },
    { program: "dart", paths: [env.PUB_CACHE || join(home, ".pub-cache")] },
    { program: "docker", paths: inside(env.DOCKER_CONFIG || join(home, ".docker"), "buildx") },
    // A version manager writes here whenever a shell starts, and pyenv waits a minute if it cannot.
    {
      paths: [
        ...inside(env.PYENV_ROOT || join(home, ".pyenv"), "shims"),
        ...at(".rbenv/shims", ".volta/tmp"),
      ],
    },
    { paths: inside(xdg.state, "fnm_multishells", "mise") },
    // macOS.
    {
      paths: at("Library/Caches", "Library/pnpm", "Library/Developer", "Library/org.swift.swiftpm"),
    },
  ];
}

/** The variables that move into a cache what a tool would keep among the person's settings. */
export function redirectionsIn({ xdg }: Environment): Record<string, string> {
  // Even a headless Chromium makes a profile beside the person's own, and does not start if it cannot.
  return { CHROME_CONFIG_HOME: join(xdg.cache, "riffloop/chrome") };
}
