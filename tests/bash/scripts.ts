// Arbitrary bash scripts, full of text that looks like syntax and is not.
import * as fc from "fast-check";

const pick = fc.constantFrom;
const part = (value) => typeof value === "string" ? fc.constant(value) : value;
const join = (...parts) => fc.tuple(...parts.map(part)).map((texts) => texts.join(""));
const some = (item, maxLength) => fc.array(item, { maxLength }).map((texts) => texts.join(""));
const maybe = (item) => fc.oneof(fc.constant(""), fc.constant(""), item);

/** Pieces that mean something to bash, for decoys and for damaging a script. */
export const SYNTAX = [
  ..."{ } ( ) (( )) [[ ]] [ ] ; ;; ;& & && | || ! # ' \" ` \\ $ $( ${ $(( $' < > << <<E <(".split(
    " ",
  ),
  ..."if then else fi for in do done case esac function time E f() a= a=( =~ @( é 한 😀".split(" "),
  ...[" ", "\t", "\n", "\\\n", "\n# decoy\n", "\nf() {\n", "\n}\n"],
];
const decoy = (banned) => some(pick(...SYNTAX.filter((text) => !banned.test(text))), 4);

const blank = pick(" ", " ", "  ", "\t", " \\\n ");
const comment = join("#", decoy(/\n/), "\n");
const newline = join(
  fc.oneof(pick("\n", "\n\n", "\n \n\t\n"), join(" ", comment)),
  some(join(pick("", "  "), comment), 2),
);
const separator = fc.oneof(pick("; ", " ; ", " & "), newline, join(";", newline));
const gap = fc.oneof(blank, newline);
const name = pick("f", "do_it", "a-b", "x::y.z", "fi2", "é");
const redirection = join(blank, pick(">f", "2>&1", "<f", ">> f", "&>f", ">|f", "{fd}<&-", "<<<w"));
const heredocBody = some(join(pick(" ", "x", "#", "} "), decoy(/[\n\\`$]/), "\n"), 3);
const heredoc = fc.oneof(
  join(pick("<<E", "<< E", "3<<E"), "\n", heredocBody, maybe(pick("x\\\nE\n", "\tE\n")), "E\n"),
  join(pick("<<'E'", '<<"E"', "<<\\E", "<<E''"), "\n", heredocBody, maybe(pick("$(`\\\n")), "E\n"),
  join("<<-E | sort\n", heredocBody, "\t\tE\n"),
  join("<<A <<'B B' # two\n", heredocBody, "A\n", heredocBody, "B B\n"),
);

const { script } = fc.letrec((tie) => {
  const nested = (...choices) => fc.oneof({ maxDepth: 4, depthIdentifier: "bash" }, ...choices);
  const [word, list, compound, command] = ["word", "list", "compound", "command"].map(tie);
  const group = join("{", gap, list, "}");
  const loopBody = join(pick("; ", "\n"), fc.oneof(join("do", gap, list, "done"), group));
  const expansion = nested(
    pick(
      "$x",
      "$#",
      "$$",
      "${#x[@]}",
      "${x##*/}",
      "${x:-{}",
      "$((1<<2))",
      "$[1<<2]",
      "`a \\` \\``",
    ),
    join("$( ", list, ")"),
    join("${x:-", fc.oneof(pick("'}'", '"}"', "\\}", " #"), tie("expansion")), "}"),
  );
  const item = join(pick("a)", "(a|b)", "if | x)", "@(a|b))", "')' )", "(esac)"), gap, maybe(list));
  const operand = join(
    maybe(pick("! ", "time ", "time -p ")),
    command,
    maybe(join(" | ", command)),
  );
  return {
    expansion,
    word: nested(
      pick("w", "}", "{", "fi", "done", "a#b", "\\#", "\\'", "{a,b}", "+(a|#b)", "😀", "한글"),
      join("'", decoy(/'/), "'"),
      join("$'", decoy(/['\\]/), "\\''"),
      join('"', decoy(/["`$\\]/), maybe(expansion), '\\""'),
      expansion,
      join("<( ", list, ")"),
    ),
    compound: join(
      nested(
        pick("[[ a < b && ( -n $c ) ]]", "[[ x =~ ^(a| #b)|c$ ]]", "((a << 2))", "{ :; }", "(:)"),
        group,
        join("( ", list, ")"),
        join("((a); ", list, ")"),
        join("[[ -n ", word, " ||", gap, "b ]]"),
        join("if ", list, "then", gap, list, maybe(join("elif :; then :; else", gap, list)), "fi"),
        join(pick("while ", "until "), list, "do", gap, list, "done"),
        join(pick("for x in a do", "for x", "for ((i=0; i<<1; i++))", "select x in a"), loopBody),
        join("for x do ", compound, "; done"),
        join(
          "case ",
          word,
          gap,
          "in",
          gap,
          some(join(item, pick(";;", ";&", ";;&"), gap), 2),
          "esac",
        ),
        join("case x in ", item, "\nesac"),
      ),
      maybe(redirection),
    ),
    command: nested(
      pick(":", "x=1", ">f", "a[1 << 2]=3", "x=1 y=2", "x=1 cmd"),
      join("echo", some(join(blank, word), 2), maybe(redirection)),
      join(pick("", "local ", "declare -ra "), pick("x=", "x+="), word),
      join(pick("", "readonly "), pick("x=(", "x+=("), some(join(gap, word), 2), gap, ")"),
      compound,
      join("coproc c ", group),
      tie("definition"),
    ),
    definition: join(
      fc.oneof(join(name, pick("()", " ( )")), join("function ", name, pick("", "()"))),
      gap,
      fc.oneof(group, compound),
    ),
    statement: fc.oneof(
      join(command, separator),
      join(operand, maybe(join(pick(" &&", " ||"), gap, operand)), separator),
      join(pick("cat ", "{ :; } "), heredoc),
    ),
    list: join(tie("statement"), maybe(tie("statement"))),
    script: join(maybe(comment), some(fc.oneof(list, join(tie("definition"), separator)), 4)),
  };
});

export { script };

/** A script with a few pieces of syntax put in or cut out. Most are no longer valid. */
export const damagedScript = fc
  .tuple(
    script,
    fc.array(fc.tuple(fc.nat(), fc.nat(3), pick("", ...SYNTAX)), { minLength: 1, maxLength: 2 }),
  )
  .map(([source, edits]) => {
    const characters = [...source];
    for (const [at, cut, text] of edits) characters.splice(at % (characters.length + 1), cut, text);
    return characters.join("");
  });
