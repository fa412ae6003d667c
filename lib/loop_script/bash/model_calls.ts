import { controlFlow } from "./control_flow.ts";
import { codeRunBy, programOf } from "./programs.ts";

const MODEL_CLI = new RegExp(
  "(?:^|[/:])(claude|claude-code|codex|gemini|gemini-cli|agy|ollama|phone-a-friend|aider|" +
    "opencode|cursor-agent|spawn_agent)(?:@.*|\\.exe|\\.cmd)?$|^(llm|copilot|qwen|sgpt)$",
  "i",
);

/** The model CLI that `code` runs, if any. */
export function modelRunBy(code: string): string | undefined {
  const pieces = new Set([code]);
  for (const piece of pieces) {
    const { steps = [], substitutions = [] } = controlFlow(piece) ?? {};
    for (const inner of substitutions) pieces.add(inner);
    for (const { words } of steps) {
      const exec = words[0] === "find" ? words.findIndex((word) => /^-exec(dir)?$/.test(word)) : -1;
      const program = programOf(words.slice(exec + 1), { inPackages: true });
      const model = MODEL_CLI.exec(program[0] ?? "")?.slice(1).find(Boolean);
      if (model) return model;
      pieces.add(codeRunBy(program) ?? "");
    }
  }
}
