const VARIABLE = /^(?:export +|override +)?([\w.-]+) *[:?+!]*=/;
const RULE = /^([^\s#:=][^:=\n]*):/;

/** The rules of a Makefile that `make` reaches from some words, and the variables that those read. */
export function reachedIn(makefile: string, command: string): string {
  // An entry goes on through its recipe, and through lines that are continued.
  const entries = makefile.replaceAll("\r", "").split(/(?<!\\)\n(?=\S)/).map((text) => ({
    text,
    names: (VARIABLE.exec(text) ?? RULE.exec(text))?.[1]?.trim().split(/ +/) ?? [],
    isRule: !VARIABLE.test(text) && RULE.test(text) && !text.startsWith("."),
  }));
  const wordsOf = (text: string): string[] => text.match(/[\w./-]+/g) ?? [];
  const named = (words: string[]): typeof entries =>
    entries.filter(({ names }) => names.some((name) => words.includes(name)));
  const asked = named(wordsOf(command)).filter(({ isRule }) => isRule);
  const first = entries.filter(({ isRule }) => isRule).slice(0, 1);
  const exported = entries.filter(({ text }) => text.startsWith("export "));
  const reached = new Set([...asked.length > 0 ? asked : first, ...exported]);
  for (const { text } of reached) {
    // Besides its variables, a rule leads to its prerequisites and to what it gives another make.
    const leads = [...text.matchAll(/^.*|(?:\bmake|\$[({]MAKE)\b.*|\$[({]\w+/g)].join(" ");
    for (const entry of named(wordsOf(leads))) reached.add(entry);
  }
  return [...reached].map(({ text }) => text).join("\n");
}
