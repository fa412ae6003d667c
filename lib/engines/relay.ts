import { refuseLongPrompt, withoutAttachments } from "./agent_prompt.ts";
import { CLAUDE_ENV } from "./claude.ts";
import { onPath } from "./cli_driver.ts";
import type { Driver } from "./driver.ts";
import { emptyFolder } from "./empty_folder.ts";
import type { BuiltInType } from "./engine_name.ts";
import { adviceFor } from "./explain_failure.ts";
import { AdvisedError, wordedFailure } from "./failure.ts";
import { installedModel } from "./ollama.ts";
import { ollamaAddress } from "./ollama_api.ts";
import { exitCause, runProgram } from "./run_program.ts";

// The prompt travels as one argument, which Linux limits to 128 KiB, and the relay adds a preamble.
const PROMPT_KIB = 120;
const OWN_TIMEOUT = 600;
const ENV = { ...CLAUDE_ENV, PHONE_A_FRIEND_UPDATE_CHECK: "false" };

/** The relay itself, apart from any backend. */
export const phoneAFriend = {
  ...onPath("phone-a-friend", ENV),
  install: "npm install -g @freibergergarcia/phone-a-friend",
};

/** A built-in engine, reached through phone-a-friend. */
export function relayDriver(
  backend: Driver,
  { type, timeout }: { type: BuiltInType; timeout: number },
): Driver {
  return {
    install: phoneAFriend.install,
    signIn: backend.signIn,
    retriesItself: type !== "claude",
    async preflight(request) {
      await phoneAFriend.preflight(request);
      await backend.preflight?.(request).catch((error) => {
        // The install command must be the backend's this time, not the relay's.
        throw new AdvisedError(error.kind, error.message, adviceFor(error, backend));
      });
    },
    async ask(request) {
      const isGoogle = type === "gemini" || type === "agy";
      const prompt = isGoogle ? withoutAttachments(request.prompt) : request.prompt;
      refuseLongPrompt(prompt, { kibibytes: PROMPT_KIB, reader: "phone-a-friend" });
      const model = type === "ollama" ? await installedModel(request) : request.model;
      using folder = emptyFolder();
      const command = [
        ["phone-a-friend", "--to", type === "agy" ? "antigravity" : type],
        model ? ["--model", model] : [],
        timeout > OWN_TIMEOUT ? ["--timeout", String(Math.ceil(timeout))] : [],
        ["--repo", request.repo ?? folder.path, "--sandbox", "read-only", "--prompt", prompt],
      ].flat();
      const env = {
        ...ENV,
        ...(type === "ollama" && { OLLAMA_HOST: ollamaAddress() }),
        // Gemini runs only in a trusted folder. Whether to trust the project is the person's choice.
        ...(!request.repo && { GEMINI_CLI_TRUST_WORKSPACE: "true" }),
      };
      const run = await runProgram(command, { cwd: folder.path, env, signal: request.signal });
      if (run.code === 0) return { text: run.stdout, model };
      // A failing Codex repeats the prompt, whose words must not pass for the cause.
      throw wordedFailure(exitCause({ ...run, stderr: run.stderr.replaceAll(prompt.trim(), "") }));
    },
  };
}
