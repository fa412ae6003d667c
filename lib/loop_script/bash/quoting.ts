// Ways to write a person's text into bash so that it stays text, and ShellCheck has no remark.
import { shellWord } from "../../text/phrases.ts";

/** Lines of code. Each leading tab is one level of indent; line ends inside an item are data. */
export type Code = string[];

/** `code` one level deeper. */
export function nested(code: Code): Code {
  return code.map((line) => line && `\t${line}`);
}

/** `code` as text, with `indent` for each level. */
export function layOut(code: Code, indent: string): string {
  return code.map((line) => line.replace(/^\t+/, (tabs) => indent.repeat(tabs.length))).join("\n");
}

/** Groups of lines, with a blank line between them. */
export function spaced(groups: Code[]): Code {
  return groups.filter((group) => group.length > 0).flatMap((group) => ["", ...group]).slice(1);
}

/** `text` in the kind of quotes that needs the fewest escapes. */
export function bashQuoted(text: string): string {
  const suitsSingle = /["\\$“”]/.test(text) && !/['‘’`]|\$[^\s)|]|\\$/.test(text);
  return suitsSingle ? `'${text}'` : `"${escapedForQuotes(text)}"`;
}

/** A word without its quotes and backslashes. */
export function unquoted(word: string): string {
  return word.replace(
    /'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\([^])/g,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(["\\$`])/g, "$1"),
  );
}

/** `text` for use between double quotes. ShellCheck takes a curly quote there for a slip. */
export function escapedForQuotes(text: string): string {
  return text.replace(/["\\$`]/g, "\\$&").replace(/[“”]+/g, `"'$&'"`);
}

/** `text` as one word, in quotes only if it needs them. */
export function bashWord(text: string): string {
  return /^[\w.][\w./-]*$/.test(text) && !/^(do|done|then|fi|esac)$/.test(text)
    ? text
    : bashQuoted(text);
}

/** A path as one word that no program takes for an option. */
export function pathWord(path: string): string {
  return bashWord(path.startsWith("-") ? `./${path}` : path);
}

/** A command that hands `code` to a fresh bash, free of loop.sh's options and variables. */
export function inFreshShell(code: string): string {
  return `bash -c ${/['‘’]|\\$/.test(code) ? `"${escapedForQuotes(code)}"` : shellWord(code)}`;
}

/** A command that prints `text` exactly. */
export function printing(text: string): string {
  let end = "PROMPT_EOF";
  for (let number = 2; text.includes(end); number++) end = `PROMPT_EOF_${number}`;
  return `cat <<'${end}'\n${text}\n${end}`;
}

/** An array's items in parentheses: on one line if they are few, and otherwise a line each. */
export function arrayOf(items: string[]): Code {
  const words = items.map(bashWord);
  return words.join(" ").length <= 70 ? [`(${words.join(" ")})`] : ["(", ...nested(words), ")"];
}
