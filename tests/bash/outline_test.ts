import { InputError } from "../../lib/errors.ts";
import { LIMITS } from "../../lib/files/limits.ts";
import { functionsOf, outline } from "../../lib/loop_script/bash/outline.ts";
import { assert, describe, it } from "../support/testing.ts";

const lines = (...texts) => texts.join("\n") + "\n";
const texts = (source, extents) => extents.map(({ from, to }) => source.slice(from, to));
const kinds = (statements) => statements.map(({ kind, name }) => name ? `${kind} ${name}` : kind);

/** Each is one valid statement. */
const STATEMENTS = [
  "a=(1 ')' # it's }\n  [k #]=v)",
  "a[1 << 2]=x",
  "cat <<E\n}\nE \n\tE\nx\\\nE\nE",
  "cat <<'E'\n$( `\\\nE",
  "cat <<E\nE\\\n",
  "cat <<-E | sort\n\t}\n\tE",
  "cat <<A <<\\B 3<<C'D D' # three\nB\nA\nB\nCD D",
  "cat <<'```'\n}\n```",
  "cat <<''\n}\n",
  "cat <<E &&\n}\nE\n  true",
  "cat <<E $(\n:\n)\n}\nE",
  "x=$(python3 - <<'PY'\nprint(\")\") # it's\nPY\n)",
  "x=$(case a in a) : ;; (b) : ;; esac)",
  "x=$(: # )\n)",
  "x=$((1 << 2))$[3 << 1]$((cd a) && b)",
  'x="$(echo "}" ")")${y:-"}"}${z:-{}`echo \\`a\\``"',
  "cat <<<E",
  "echo $'\\'' $$'\\' a#b \\# $# ${#x} } { fi",
  "diff <(a) >(b) &>>log {fd}<&-",
  "[[ $x =~ ^(a| #b)|c$ && ( a < b ) ]]",
  "((x << 2))",
  "((a); (b))",
  "for ((i = 0; i < 3; i++)) { :; }",
  "for x do :; done",
  "for x\nin do done\ndo :; done >&2 <file",
  "select x in a; do :; done",
  "case in in (esac|if) ;; a) :;& b) :;;& *) : \nesac",
  "case x in esac",
  "{ while if case a in a) :;; esac; then :; fi do :; done }",
  "if ! { :; } then(:)elif((1))then :; else>f; fi",
  "time -p ! { :; } |& time cat",
  "!(a)",
  "coproc name { :; }",
  "coproc cat -",
  'coproc "$name" { a[1<<2]=3; }',
  "echo ${x:-<(: # }'\n)}",
  "x=($[1<2])",
  "cat <((a) | b) >((1<<2))",
  "{ a;\n\n\n\n\n\n\n\n\n\n\n\n # b\n\n c &\n}",
  "{ \\\n:\n}",
  "echo '😀' 한글 é\u00a0x\u2028y\rz",
];

describe("outline", () => {
  for (const statement of STATEMENTS) {
    it(`finds the ends of ${JSON.stringify(statement)}`, () => {
      const definition = `f() {\n${statement}\n}`;
      const source = lines(statement, definition, "g() { :; }");
      const { statements } = outline(source);
      assert.deepEqual(texts(source, statements), [statement, definition, "g() { :; }"]);
      assert.deepEqual(texts(source, statements[1].body), [statement]);
    });
  }

  it("finds nothing in a script without commands", () => {
    assert.deepEqual(outline(""), { statements: [], comments: [] });
    assert.deepEqual(outline("\n\n  # only").statements, []);
  });

  it("counts offsets as a string does, after astral characters too", () => {
    const source = "# 😀😀\né=😀; 함수() { echo 😀; }";
    assert.deepEqual(outline(source).statements[1], {
      ...{ kind: "function", name: "함수", from: 13, to: source.length, start: 2, end: 2 },
      body: [{ kind: "other", from: 20, to: 27, start: 2, end: 2 }],
    });
  });

  it("calls only a lone assignment one", () => {
    const named = ["A=1", "A=", "A=(1\n2)", "A+=(1)", "readonly A=1", "declare -ra -- A=(1)"];
    const others = ["A=1 B=2", "A=1 run", "A=1 >f", "A[0]=1", "local A", "A=1 && b", "echo A=1"];
    assert.deepEqual(kinds(outline(lines(...named, ...others)).statements), [
      ...named.map(() => "assignment A"),
      ...others.map(() => "other"),
    ]);
  });

  it("lists a function's own statements", () => {
    const source =
      "f() (\n local e=()\n if a; then x=1; fi >&2\n if a; then b; fi | c\n g() [[ a ]]\n)";
    const { body } = outline(source).statements[0];
    assert.deepEqual(kinds(body), ["assignment e", "if", "other", "function g"]);
    assert.deepEqual(texts(source, body[3].body), ["[[ a ]]"]);
  });

  it("gives each command on a line its own heredoc", () => {
    const source = lines("a; cat <<E; exit 1", "text", "E");
    const expected = ["a", "cat <<E; exit 1\ntext\nE", "exit 1"];
    assert.deepEqual(texts(source, outline(source).statements), expected);
  });

  it("keeps the whole-line comments between statements, and no look-alikes", () => {
    const source = lines(
      ...["#!/bin/bash", "a # trailing", "x='", "# string", "'", "cat <<E", "# heredoc", "E"],
      ...["y=(", "# array", ")", "z=$(", "# substitution", ")", "b \\", "# continued"],
      ...["f()", "# head", "{", "  # first", "  if a; then", "    # nested", "    b", "  fi"],
      ...["  g() {", "    # inner", "    :", "  }", "  # last", "} &&", "# list", "c", "  # end"],
    );
    const { comments } = outline(source);
    assert.deepEqual(comments.map(({ text, start, within }) => [text, start, within]), [
      ["#!/bin/bash", 1, undefined],
      ["# first", 20, "f"],
      ["# last", 29, "f"],
      ["# end", 33, undefined],
    ]);
    assert.deepEqual(texts(source, comments), comments.map(({ text }) => text));
  });

  it("keeps its place across the pieces of a long script", () => {
    const names = Array.from({ length: 300 }, (_, index) => `f${index}`);
    const source = lines(...names.map((name) => `${name}() {\n  a &&\n  b\n}`));
    const expected = names.map((name, index) => ({
      name,
      start: 4 * index + 1,
      end: 4 * index + 4,
    }));
    assert.deepEqual(functionsOf(outline(source)), expected);
    assert.throws(() => outline(`${source}if a; fi`), /line 1201 /);
  });

  it("reads nested (( that are subshells without trying every way", () => {
    const source = "((a $( ".repeat(24) + ") ); b) ".repeat(24);
    assert.equal(outline(source).statements.length, 1);
  });
});

describe("functionsOf", () => {
  it("lists every form of top-level definition, and no nested one", () => {
    const source = lines(
      ...["function a {", ":", "}", "function b-c ( ) ( : )", "d::e ()", "{ inner() { :; }; }"],
      ...["f() { :; } 2>&1 <<E", "}", "E", "have g && g() { :; } &&", "complete -F g g"],
      ...["ready?() { :; }", "function set!() { :; }", "h\\", "() for x; do :; done"],
      ...[
        "if x; then nested() { :; }; fi",
        "piped() { :; } | cat",
        "a() ((1))",
        "function b=() { :; }\\",
        "",
      ],
    );
    assert.deepEqual(functionsOf(outline(source)).map(Object.values), [
      ["a", 1, 3],
      ["b-c", 4, 4],
      ["d::e", 5, 6],
      ["f", 7, 9],
      ["g", 10, 10],
      ["ready?", 12, 12],
      ["set!", 13, 13],
      ["h", 14, 15],
      ["a", 18, 18],
      ["b=", 19, 19],
    ]);
  });
});

/** Each goes wrong on its first line. */
const REFUSED = [
  ["echo 'a\nb", /' there is never closed/],
  ['echo "a\nb', /" there is never closed/],
  ["echo $'a\\'", /\$' there is never closed/],
  ["echo `a", /` there is never closed/],
  ["echo $(a\nb", /\$\( there is never closed/],
  ["echo ${a", /\$\{ there is never closed/],
  ["a=(b\nc", /\( there is never closed/],
  ["f() {\n: }", /\{ there is never closed; add its \}/],
  ["for x in a; do\nb", /for there is never closed; add its done/],
  ["case a in\nb) ;;", /case there is never closed; add its esac/],
  ["[[ a ]\nb", /\[\[ there is never closed/],
  ["{ if a; then b; }", /\} comes before the fi of the open if/],
  ["cat <<E\n E\nE ", /heredoc there never ends; put E alone/],
  ["x=$(cat <<E)\nE", /heredoc there never ends/],
  ["cat <<$(x)\n$(x)", /delimiter holds an escape or expansion/],
  ["cat <<$'\\x45'\nE", /delimiter holds an escape or expansion/],
  ["f() { cat <<E; }; g\nE", /f and another command share a line/],
  ["cat <<E; f() {\nE\n:; }", /f and another command share a line/],
  ["i\\\nf a; then b; fi", /splits the keyword if/],
  ['echo "$\\\n(a)"', /splits an expansion/],
  ["echo ${ a; }", /use \$\(command\)/],
  ["coproc é { a; }", /\} is out of place/],
  ["ls @(${)", /\$\{ there is never closed/],
  ["fi", /fi is out of place/],
  ["a;;", /;; is out of place/],
  ["| a", /\| is out of place/],
  ["echo (a)", /\(a\) is out of place/],
  ["a >\nb", /line ends too soon/],
  ["a &&", /incomplete or out of order/],
  ["f() a", /incomplete or out of order/],
  ["while a; then b; done", /incomplete or out of order/],
  ["$(".repeat(101), /deeper than the limit of 100/],
  ["{ ".repeat(101), /deeper than the limit of 100/],
  ['{ "${a:-$(('.repeat(30), /deeper than the limit of 100/],
  [`{\n${":\n".repeat(2_500)}}`, /over the limit of 5,000 tokens/],
  [":;".repeat(25_000), /passes the limit of 50,000 tokens/],
];

describe("outline refuses", () => {
  for (const [text, cause] of REFUSED) {
    it(JSON.stringify(text.slice(0, 40)), () => {
      const read = () => outline(`ok\n\n${text}\n`);
      assert.throws(read, { name: "InputError", message: /^Cannot read line 3 of the script: / });
      assert.throws(read, cause);
    });
  }

  it("a heredoc line that some versions of bash take for the end", () => {
    assert.throws(() => outline("x=$(cat <<E\na\nE)\n"), /line 3 .* ambiguous/);
    assert.throws(() => outline("x=$(cat <<'PY'\nPYTHON = f()\nPY\n)"), /line 2 .* ambiguous/);
  });

  it("a script past the size limit, but none at a limit", () => {
    assert.throws(() => outline("#".repeat(LIMITS.script + 1)), InputError);
    assert.equal(outline("#".repeat(LIMITS.script)).comments.length, 1);
    assert.equal(outline("{ ".repeat(100) + ":" + "; }".repeat(100)).statements.length, 1);
  });
});
