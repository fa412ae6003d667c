import { codeRunBy, controlFlow, programOf } from "./control_flow.ts";

const MODEL_CLI = new RegExp(
  "(?:^|[/:])(claude|claude-code|codex|gemini|gemini-cli|agy|ollama|phone-a-friend|aider|" +
    "opencode|opencode-ai|pi-coding-agent|cursor-agent|spawn_agent)(?:@.*|\\.exe|\\.cmd)?$|^(llm|copilot|qwen|sgpt)$",
  "i",
);

/**
 * The programs and functions that `code` runs, in substitutions and inner shells too. Of `npx jest`
 * it gives jest, unless `inPackages` is false.
 */
export function programsIn(code: string, { inPackages = true } = {}): string[] {
  const names = new Set<string>();
  const pieces = new Set([code]);
  for (const piece of pieces) {
    const { steps = [], substitutions = [] } = controlFlow(piece) ?? {};
    for (const inner of substitutions) pieces.add(inner);
    for (const { words } of steps) {
      const exec = words[0] === "find" ? words.findIndex((word) => /^-exec(dir)?$/.test(word)) : -1;
      const program = programOf(words.slice(exec + 1), { inPackages });
      if (program[0]) names.add(program[0]);
      pieces.add(codeRunBy(program) ?? "");
    }
  }
  return [...names];
}

/** The model CLI that `code` runs, if any. */
export function modelRunBy(code: string): string | undefined {
  return programsIn(code).flatMap((name) => MODEL_CLI.exec(name)?.slice(1) ?? []).find(Boolean);
}
