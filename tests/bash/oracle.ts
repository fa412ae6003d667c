// What the outline should be, worked out from unbash's tree. It shares no code with lib/shell.
import { forEachChild, parse } from "unbash";

const DECLARERS = ["declare", "export", "local", "readonly", "typeset"];

/** The outline of a script as unbash sees them, or undefined if it finds a syntax error. */
export function oracle(source) {
  const script = parse(source);
  if (script.errors?.length) return undefined;
  const lineAt = (offset) => source.slice(0, offset).split("\n").length;

  function extent(node) {
    const to = endOf(node);
    return { from: node.pos, to, start: lineAt(node.pos), end: lineAt(to) };
  }

  function statement(node) {
    if (node.type === "Function") {
      const compound = bare(node.body);
      const commands = isGroup(compound) ? compound.body.commands : [{ command: node.body }];
      return { kind: "function", name: nameOf(node), ...extent(node), body: list(commands) };
    }
    const name = assigned(node);
    if (name) return { kind: "assignment", name, ...extent(node) };
    return { kind: bare(node).type === "If" ? "if" : "other", ...extent(node) };
  }

  function list(commands) {
    return commands.flatMap(({ command }) =>
      command.type === "AndOr" && command.commands.some(isFunction)
        ? command.commands.map((node) =>
          isFunction(node) ? statement(node) : { kind: "other", ...extent(node) }
        )
        : statement(command)
    );
  }

  // unbash keeps no comments, but a line that starts with # between two commands must be one.
  function comments(commands, from, to, within) {
    return [...commands, undefined].flatMap((next) => {
      const gap = source.slice(from, next?.pos ?? to);
      const found = [...gap.matchAll(/#[^\n]*/g)].flatMap(({ 0: text, index }) => {
        const before = gap.slice(0, index).replace(/#[^\n]*/g, "#");
        const alone = /(?<!\\)\n[ \t]*$/.test((from === 0 ? "\n" : "") + before);
        const node = { type: "Word", pos: from + index, end: from + index + text.length };
        return alone ? { text, ...extent(node), ...(within && { within }) } : [];
      });
      if (!next) return found;
      from = Math.max(from, endOf(next));
      return within ? found : [...found, ...operands(next.command).flatMap(commentsInside)];
    });
  }

  function commentsInside(node) {
    if (!isFunction(node) || !isGroup(bare(node.body))) return [];
    const { body, pos, end } = bare(node.body);
    return comments(body.commands, pos, end, nameOf(node));
  }

  return {
    statements: list(script.commands),
    comments: comments(script.commands, 0, source.length),
  };
}

const isFunction = (node) => node.type === "Function";
const nameOf = (node) => node.name.text.replaceAll("\\\n", "");
const isGroup = (node) => node.type === "BraceGroup" || node.type === "Subshell";
const operands = (node) => node.type === "AndOr" ? node.commands : [node];
const bare = (node) => node.type === "Redirected" ? node.command : node;

function endOf(node) {
  if (node.type === "HereDoc") return node.closing?.end ?? Infinity;
  let end = node.end;
  if (node.type === "Word" || node.type === "Assignment") return end;
  forEachChild(node, (child) => void (end = Math.max(end, endOf(child))));
  return end;
}

function assigned({ type, name, prefix, suffix }) {
  if (type !== "Command" || (name && !DECLARERS.includes(name.text))) return undefined;
  const parts = [...prefix, ...suffix.filter((part) => !/^[-+]/.test(part.text ?? ""))];
  const [only] = parts;
  const lone = parts.length === 1 && only.type === "Assignment" && !(name && prefix.length);
  return lone && !only.index ? only.name : undefined;
}
