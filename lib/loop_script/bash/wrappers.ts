// What a simple command really runs, once wrappers such as `env` and `npx` are looked through.

const WRAPPERS = /^(env|sudo|time|timeout|nice|nohup|stdbuf|xargs|command|builtin|exec)$/;
const PACKAGE_RUNNERS = /^(npx|npm|pnpx|pnpm|yarn|bunx|bun|deno|uvx|uv|pipx)$/;
const WRAPPER_OPTION = /^(-.*|[\d.]+[smh]?|exec|dlx|x)$/;
const TAKES_VALUE = /^(-[uIPskCFw]|--(package|from|prefix|filter|cwd|dir|workspace))$/;
const ASSIGNMENT = /^\w+\+?=/;

/**
 * The program's name and arguments. Empty for a command that only assigns variables. Package
 * runners are looked through only on request, since the `test` of `npm test` is not the shell's.
 */
export function programOf(words: string[], { inPackages = false } = {}): string[] {
  let wrapper = "";
  for (const [index, word] of words.entries()) {
    const name = word.replace(/^(\/usr)?\/bin\//, "");
    if (wrapper === "command" && /^-[vV]$/.test(word)) return [wrapper, ...words.slice(index)];
    if (ASSIGNMENT.test(word)) continue;
    if (wrapper && (WRAPPER_OPTION.test(word) || TAKES_VALUE.test(words[index - 1]!))) continue;
    // `npm run codex` names one of the project's scripts; `uv run codex` names a program.
    if (word === "run" && /^(deno|uv|pipx)$/.test(wrapper)) continue;
    const launches = WRAPPERS.test(name) || (inPackages && PACKAGE_RUNNERS.test(name));
    if (!launches) return [name, ...words.slice(index + 1)];
    wrapper = name;
  }
  return wrapper ? [wrapper] : [];
}

/** The code that a command hands to a shell, as `bash -c` and `eval` do. */
export function codeRunBy([name = "", ...args]: string[]): string | undefined {
  if (name === "eval") return args.join(" ");
  const flag = args.findIndex((arg) => /^-[a-z]*c$/.test(arg));
  if (!/^(ba|da|z|k)?sh$/.test(name) || flag === -1) return undefined;
  const strict = args.slice(0, flag + 1).some((arg) => /^-[a-z]*[eo]/.test(arg));
  return `${strict ? "set -eo pipefail; " : ""}${args[flag + 1] ?? ""}`;
}
