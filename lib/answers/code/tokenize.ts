// Splits a check's shell code into tokens, just far enough to judge it. lib/shell cannot serve: it
// blanks the very words that are judged here, and refuses what it is unsure of. Nothing here decides
// what is written to loop.sh, so code that it misreads is at worst given the benefit of the doubt.

/** An operator, or a word with its quotes removed and the code it substitutes, as in `$(…)`. */
export interface Token {
  text: string;
  isOperator: boolean;
  substitutions: string[];
}

const SKIPPED = /(?:[ \t]|\\\n|#.*)+/y;
const OPERATOR = /&&|\|[|&]?|;;?|\n|&(?!>)|\((?!\()|\)/y;
const REDIRECTION = /^\d*&?[<>]+[&|-]?/;
const HEREDOC = /(?<!<)(<<-?\s*(['"]?)(\w+)\2.*)\n(?:.*\n)*?\t*\3$/gm;

/** The tokens of `code`, without comments, redirections and heredoc bodies. */
export function tokenize(code: string): Token[] {
  // `name ()` is `name()`.
  const source = code.replace(HEREDOC, "$1").replace(/(?<=\w) +\(\)/g, "()");
  const tokens: Token[] = [];
  const matchAt = (pattern: RegExp, at: number): string => {
    pattern.lastIndex = at;
    return pattern.exec(source)?.[0] ?? "";
  };
  let isTarget = false;
  for (let at = matchAt(SKIPPED, 0).length; at < source.length; at += matchAt(SKIPPED, at).length) {
    const operator = matchAt(OPERATOR, at);
    const { token, end } = operator
      ? {
        token: { text: operator, isOperator: true, substitutions: [] },
        end: at + operator.length,
      }
      : readWord(source, at);
    const redirection = REDIRECTION.exec(source.slice(at, end))?.[0];
    if (redirection || isTarget) tokens.at(-1)?.substitutions.push(...token.substitutions);
    else tokens.push(token);
    isTarget = redirection?.length === end - at;
    at = end;
  }
  return tokens;
}

function readWord(source: string, start: number): { token: Token; end: number } {
  const token: Token = { text: "", isOperator: false, substitutions: [] };
  let inQuotes = false;
  let at = start;
  for (; at < source.length; at++) {
    const char = source[at]!;
    const previous = at === start ? "" : source[at - 1]!;
    const isJoined = char === "&" && (/[<>]/.test(previous) || source[at + 1] === ">");
    if (!inQuotes && !isJoined && /[ \t\n;|&)]/.test(char)) break;
    const opensNested = char === "`" || (inQuotes ? previous + char === "$(" : /['(]/.test(char));
    if (char === '"') inQuotes = !inQuotes;
    else if (char === "\\") token.text += source[++at] ?? "";
    else if (opensNested) {
      const end = closing(source, at);
      const inner = source.slice(at + 1, end);
      const isSubstitution = char === "`" || (char === "(" && /[$<>]/.test(previous));
      if (isSubstitution) token.substitutions.push(inner);
      // An array's items are words, as the arguments of a command are.
      if (previous + char === "=(") token.substitutions.push(`: ${inner.replaceAll("\n", " ")}`);
      token.text += char === "'" ? inner : source.slice(at, end + 1);
      at = end;
    } else token.text += char;
  }
  return { token, end: at };
}

/** Where the quote or parenthesis at `start` closes. */
function closing(source: string, start: number): number {
  const open = [source[start]!];
  for (let at = start + 1; at < source.length; at++) {
    const [char, inside] = [source[at]!, open.at(-1)!];
    if (char === (inside === "(" ? ")" : inside)) open.pop();
    else if (char === "\\" && inside !== "'") at++;
    else if (inside === "(" && /['"`(]/.test(char)) open.push(char);
    else if (inside === '"' && source[at - 1] + char === "$(") open.push(char);
    if (open.length === 0) return at;
  }
  return source.length;
}
