import { askApart } from "../engines/apart.ts";
import { ENGINE_ENV } from "../support/engine_env.ts";
import { RIFFLOOP, start } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";
import { installClis } from "./install.ts";
import { mockProvider } from "./mock_provider.ts";

export const CLIS = ["claude", "codex", "gemini"];
export const KEY = "made-up-key-0123456789";

const PATH = `${await installClis()}:${Deno.env.get("PATH")}`;

/** A project, a throw-away home and a mock, with every real CLI pointed at the mock alone. */
export function sandbox(play, files = {}) {
  const mock = mockProvider(play);
  const project = scratch(files, { prefix: "riffloop-test,é-" });
  const home = scratch(homeFiles(mock.url));
  const env = {
    PATH,
    HOME: home.dir,
    ...ENGINE_ENV,
    ANTHROPIC_BASE_URL: mock.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    CODEX_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: mock.url,
    GEMINI_API_KEY: KEY,
    OLLAMA_HOST: mock.url,
  };
  const inside = (command, options) =>
    start(command, { cwd: project.dir, clearEnv: true, env, ...options });
  return {
    project,
    home,
    env,
    requests: mock.requests,
    start: inside,
    riffloop: (...args) => inside([...RIFFLOOP, ...args]).done,
    ask: (name, call) => askApart({ name, ...call }, { cwd: project.dir, env }),
    async [Symbol.asyncDispose]() {
      await mock.close();
      project[Symbol.dispose]();
      home[Symbol.dispose]();
    },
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
  };
}
