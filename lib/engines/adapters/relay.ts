import { tempFolder } from "../../files/temp_folder.ts";
import { exitCause, runProgram } from "../../process/run_program.ts";
import type { Adapter } from "../adapter.ts";
import { adviceFor, CallError, classified, reasonOf } from "../failure.ts";
import { CLAUDE_ENV } from "./claude.ts";
import { ANSWERING, onPath, refuseLongPrompt, withoutAttachments } from "./common/agent_cli.ts";
import { installedModel, ollamaAddress } from "./ollama.ts";

// The prompt travels as one argument, which Linux limits to 128 KiB, and the relay adds a preamble.
const PROMPT_KIB = 120;
const OWN_TIMEOUT = 600;
const ENV = { ...CLAUDE_ENV, ...ANSWERING, PHONE_A_FRIEND_UPDATE_CHECK: "false" };

/** The engines that it can reach. */
export const RELAYED: string[] = ["claude", "codex", "gemini", "agy", "opencode", "ollama"];

/** The relay itself, apart from any backend. */
export const phoneAFriend = {
  ...onPath("phone-a-friend", ENV),
  install: "npm install -g @freibergergarcia/phone-a-friend",
};

/** A built-in engine, reached through phone-a-friend. */
export function relayAdapter(
  backend: Adapter,
  { type, timeout }: { type: string; timeout: number },
): Adapter {
  return {
    install: phoneAFriend.install,
    signIn: backend.signIn,
    retriesItself: true,
    async preflight(request) {
      await phoneAFriend.preflight(request);
      await backend.preflight?.(request).catch((error) => {
        // The install command must be the backend's this time, not the relay's.
        throw new CallError(reasonOf(error), error.message, { advice: adviceFor(error, backend) });
      });
    },
    async ask(request) {
      const isGoogles = type === "gemini" || type === "agy";
      const prompt = isGoogles ? withoutAttachments(request.prompt) : request.prompt;
      refuseLongPrompt(prompt, { kibibytes: PROMPT_KIB, reader: "phone-a-friend" });
      const model = type === "ollama" ? await installedModel(request) : request.model;
      using folder = tempFolder();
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
      throw classified(exitCause({ ...run, stderr: run.stderr.replaceAll(prompt.trim(), "") }));
    },
  };
}
