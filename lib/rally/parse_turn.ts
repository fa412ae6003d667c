/** What one side says in one turn. */
export interface RallyTurn {
  answer: string;
  question: string;
}

interface Label {
  name: string;
  line: number;
  indent: number;
  /** Whether it is an item of a list. */
  listed: boolean;
  /** Whether it has no colon, as a heading may not. */
  bare: boolean;
  /** What follows the label on its line. */
  rest: string;
}

const FENCE = /^[ \t]*(`{3,}|~{3,})/;
const LABEL =
  /^([ \t]*)([-*] |\d[.)] )?(#{1,6}[ \t]*)?([*_]{1,3})?(answer|question)([*_]{1,3})?[ \t\u00a0\u202f]*([:：]|$)/i;

/**
 * Reads the `ANSWER:` and `QUESTION:` of a reply, as models really write them. A field that is
 * missing or empty comes back as "".
 */
export function parseTurn(reply: string): RallyTurn {
  const lines = unwrapped(unquoted(reply.split(/\r\n?|\n/)));
  const all = labelsOutsideCode(lines);
  // Where the answer's label is not in a list, a list item that looks like a label is text.
  const labels = all.some((it) => it.name === "answer" && !it.listed)
    ? all.filter((it) => !it.listed)
    : all;
  const answer = labels.find(({ name }) => name === "answer");
  // Four more spaces than the answer has make an indented code block, so a label there is text.
  const questions = labels.filter(({ name, line, indent }) =>
    name === "question" && (!answer || (line > answer.line && indent < answer.indent + 4))
  );
  // A "## Question" with words of its own is part of the answer, if a full label comes later.
  const full = questions.find(({ bare }) => !bare);
  const lastWords = lines.slice(0, full?.line).findLastIndex((text) => text.trim());
  const question = full ? questions.find(({ line }) => line === lastWords) ?? full : questions[0];
  return { answer: textOf(lines, answer, question?.line), question: textOf(lines, question) };
}

function textOf(lines: string[], label?: Label, end?: number): string {
  if (!label) return "";
  const [first = "", ...others] = [label.rest, ...lines.slice(label.line + 1, end)].join("\n")
    .trim().split("\n");
  // A heading may be followed by the label itself.
  const again = labelOn(first, 0);
  // A rule between the two fields belongs to neither.
  if (/^(-{3,}|\*{3,})$/.test(others.at(-1) ?? "")) others.pop();
  return [again?.name === label.name ? again.rest : first, ...others].join("\n").trim();
}

/** The lines without their `>`, if the whole turn is in a quotation. */
function unquoted(lines: string[]): string[] {
  return lines.some(opensAnswer) ? lines : lines.map((text) => text.replace(/^> ?/, ""));
}

function opensAnswer(text: string): boolean {
  return labelOn(text, 0)?.name === "answer";
}

/** The lines inside the fence, if the whole reply is in one. */
function unwrapped(lines: string[]): string[] {
  if (labelsOutsideCode(lines).some(({ name }) => name === "answer")) return lines;
  const start = lines.findIndex(opensAnswer);
  if (start === -1) return lines;
  const end = lines.findLastIndex((text, line) => line > start && FENCE.test(text));
  return lines.slice(start, end === -1 ? undefined : end);
}

function labelsOutsideCode(lines: string[]): Label[] {
  const labels: Label[] = [];
  let fence: string | undefined;
  lines.forEach((text, line) => {
    const [opening, marks] = FENCE.exec(text) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && text.trim() === marks) fence = undefined;
    } else if (marks && !text.slice(opening!.length).includes("`")) {
      fence = marks;
    } else {
      const label = labelOn(text, line);
      if (label) labels.push(label);
      // "ANSWER: ```js" opens a code block on the label's own line.
      fence = /^(`{3,})\w*$/.exec(label?.rest.trim() ?? "")?.[1];
    }
  });
  return labels;
}

function labelOn(text: string, line: number): Label | undefined {
  const [label, indent = "", item, hashes, opened, name, closed, colon] = LABEL.exec(text) ?? [];
  if (!label || !name || !(colon || hashes || opened)) return undefined;
  let rest = text.slice(label.length).trimEnd();
  if (hashes && /^ *#+$/.test(rest)) rest = "";
  if (opened && !closed) {
    if (rest.trimStart().startsWith(opened)) rest = rest.trimStart().slice(opened.length);
    else if (rest.endsWith(opened)) rest = rest.slice(0, -opened.length);
  }
  const width = indent.replaceAll("\t", "    ").length;
  return {
    name: name.toLowerCase(),
    line,
    indent: width,
    listed: Boolean(item),
    bare: !colon,
    rest,
  };
}
