import { ENGINE_ENV } from "../support/engine_env.ts";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ask, riffloop } from "../support/host.ts";
import { installOnce } from "../support/install.ts";
import { start } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { COPILOT, installClis } from "./install.ts";
import { mockProvider } from "./mock_provider.ts";

export const CLIS = ["claude", "codex", "gemini", "opencode", "copilot", "pi"];
export const PRICED = ["claude", "opencode", "pi"];
export const KEY = "made-up-key-0123456789";
/** A limit that lasts an hour. */
export const LIMIT = { status: 429, headers: { "retry-after": "3600" } };
/** Dollars for a million tokens, so that each of the mock's replies costs one cent. */
const PRICES = { input: 125, output: 0 };

const PATH = [...await installClis(), Deno.env.get("PATH")].join(":");
const CACHES = await sharedCaches();

/** A project, a throw-away home and a mock, with every real CLI pointed at the mock alone. */
export function sandbox(play, files = {}, { within } = {}) {
  const mock = mockProvider(play);
  const project = scratch(files, { prefix: "riffloop-test,é-", within });
  const home = scratch(homeFiles(mock.url), { within });
  Deno.mkdirSync(home.path(".cache"));
  Deno.symlinkSync(join(CACHES, "copilot"), home.path(".cache/copilot"));
  const env = { ...envOf(home.dir, mock.url), NODE_COMPILE_CACHE: join(CACHES, "node") };
  const inside = (command, options) =>
    start(command, { cwd: project.dir, clearEnv: true, env, ...options });
  return {
    project,
    home,
    env,
    requests: mock.requests,
    start: inside,
    riffloop: (...args) => riffloop(args, { cwd: project.dir, env }),
    /** Leaves this the only CLI that is installed. */
    keepOnly(cli) {
      Deno.mkdirSync(home.path("bin"));
      for (const name of [cli, "node"]) {
        const file = PATH.split(":").map((folder) => join(folder, name)).find(existsSync);
        Deno.symlinkSync(file, home.path("bin", name));
      }
      env.PATH = `${home.path("bin")}:/usr/bin:/bin`;
    },
    ask: (name, call) => ask({ name, ...call }, { cwd: project.dir, env }),
    async [Symbol.asyncDispose]() {
      await mock.close();
      project[Symbol.dispose]();
      home[Symbol.dispose]();
    },
  };
}

/** A cache folder for every test's home. Copilot would otherwise unpack 235 MB into each. */
async function sharedCaches() {
  const mock = mockProvider(() => {});
  const unpack = (home) => {
    const variables = Object.entries(envOf(home, mock.url)).map((pair) => pair.join("="));
    return ["env", "-i", ...variables, "copilot", "--help"];
  };
  return join(await installOnce([COPILOT, "home"], unpack).finally(mock.close), ".cache");
}

function envOf(home, url) {
  return {
    PATH,
    HOME: home,
    ELAPSED: join(home, "elapsed"),
    ...ENGINE_ENV,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    CODEX_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_KEY: KEY,
    // Any other address that a CLI tries leads to the mock too, which refuses it.
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1",
    OLLAMA_HOST: url,
    MOCK_KEY: KEY,
    OPENCODE_DISABLE_MODELS_FETCH: "true",
    OPENCODE_DISABLE_AUTOUPDATE: "true",
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: KEY,
    COPILOT_MODEL: "m",
    PI_OFFLINE: "1",
  };
}

function homeFiles(url) {
  return {
    ".codex/config.toml": `
      model_provider = "mock"
      check_for_update_on_startup = false
      [analytics]
      enabled = false
      [feedback]
      enabled = false
      [features]
      apps = false
      plugins = false
      remote_plugin = false
      daemon_auto_start = false
      daemon_updates = false
      [model_providers.mock]
      name = "mock"
      base_url = "${url}/v1"
      env_key = "CODEX_API_KEY"
      wire_api = "responses"
    `,
    ".gemini/settings.json": JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      telemetry: { enabled: false },
    }),
    ".config/opencode/opencode.json": JSON.stringify({
      model: "mock/m",
      enabled_providers: ["mock"],
      provider: {
        mock: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${url}/v1`, apiKey: "{env:MOCK_KEY}" },
          models: { m: { cost: PRICES }, other: { cost: PRICES } },
        },
      },
    }),
    // Left to choose, pi would take Claude's key to Anthropic's own address.
    ".pi/agent/settings.json": JSON.stringify({ defaultProvider: "mock", defaultModel: "m" }),
    ".pi/agent/models.json": JSON.stringify({
      providers: {
        mock: {
          baseUrl: `${url}/v1`,
          api: "openai-completions",
          apiKey: "$MOCK_KEY",
          models: ["m", "other"].map((id) => ({
            id,
            cost: { ...PRICES, cacheRead: 0, cacheWrite: 0 },
          })),
        },
      },
    }),
  };
}
