// What can be known about a few lines of bash without running them. It only spots common slips, so
// code that cannot be read, or that might go either way, gets the benefit of the doubt.
import { unlessInvalid } from "../../errors.ts";
import { Cursor } from "./mask/cursor.ts";
import { lower, type Mark } from "./mask/lower.ts";
import { unquoted } from "./quoting.ts";

type ExitStatus = "passes" | "fails" | "either";

/** A simple command that may run, with its quotes removed. */
export interface SimpleCommand {
  words: string[];
  inSubshell?: boolean;
  inFunction?: boolean;
}

/** A statement: one pipeline, or several joined by `&&` and `||`. */
export interface Chain {
  /** The first mark of each pipeline. */
  starts: (Mark | undefined)[];
  operators: Mark[];
  end: Mark;
  /** Whether it is outside every compound. */
  isOutermost: boolean;
}

/** How some code runs. */
interface ControlFlow {
  /** A command that is never reached is left out. */
  steps: SimpleCommand[];
  /** The code inside each `$( )`, `<( )` and pair of backticks. */
  substitutions: string[];
  /** Whether it exits 0 whatever state the project is in. */
  cannotFail: boolean;
  chains: Chain[];
}

const ALWAYS_PASSES = /^(true|:|echo|printf|sleep|pwd|date|whoami|export|set|touch|mkdir)$/;
const ALWAYS_TRUE =
  /^((ls( -\w+)*|cd)( \.)?|(test|\[) (\w+|-n \w+|-[de] \.|(\w+) (==?|-eq) \7)( \])?)$/;
const FILTER =
  /^(cat|tee|head|tail|uniq|wc|cut|tr|sort(?!.* -(-check|[a-z]*c))|sed(?!.*q ?\d))( |$)/i;
const CLOSER = /^(\)|\}|then|elif|else|fi|do|done|;;|esac)$/;

/** Follows `code`, as a shell with or without `pipefail` would. Undefined if it cannot be read. */
export function controlFlow(code: string, { pipefail = false } = {}): ControlFlow | undefined {
  const cursor = new Cursor(code, lower);
  return unlessInvalid(() => {
    const walk = new MarkWalker(code, lower(cursor), pipefail);
    const cannotFail = walk.list() === "passes" && !walk.mayExitBadly;
    const substitutions = [...cursor.substitutions].map(([from, to]) => code.slice(from, to));
    return { steps: walk.steps, substitutions, cannotFail, chains: walk.chains };
  });
}

/** Goes through the marks once. Each method passes one construct, and returns its outcome. */
class MarkWalker {
  readonly steps: SimpleCommand[] = [];
  readonly chains: Chain[] = [];
  #at = 0;
  #errexit = false;

  constructor(private code: string, private marks: Mark[], private pipefail: boolean) {}

  get mayExitBadly(): boolean {
    return this.steps.some(({ words: [name, status] }) =>
      /^(exit|return)$/.test(name ?? "") && status !== "0"
    );
  }

  list(): ExitStatus {
    let [outcome, hasLeft]: [ExitStatus, boolean] = ["passes", false];
    while (this.#next && !CLOSER.test(this.#next.text)) {
      const [first, start] = [this.steps.length, this.#next];
      let next: ExitStatus = this.#unless(hasLeft, () => this.#chain());
      const separator = this.#take("\n");
      if (separator && this.code[separator.from] === "&") {
        next = this.#flag(first, { inSubshell: true }, "passes");
      }
      if (!hasLeft) outcome = this.#errexit && outcome !== "passes" ? "either" : next;
      hasLeft ||= start.words?.[0] === "exit";
    }
    return outcome;
  }

  get #next(): Mark | undefined {
    return this.marks[this.#at];
  }

  #take(...texts: string[]): Mark | undefined {
    return texts.includes(this.#next?.text ?? "") ? this.marks[this.#at++] : undefined;
  }

  #chain(): ExitStatus {
    const starts = [this.#next];
    const operators: Mark[] = [];
    let left = this.#pipeline();
    for (let operator; (operator = this.#take("&&", "||"));) {
      operators.push(operator);
      starts.push(this.#next);
      const settled = operator.text === "&&" ? "fails" : "passes";
      const right = this.#unless(left === settled, () => this.#pipeline());
      left = settled === "fails" ? branch(left, right, "fails") : branch(left, "passes", right);
    }
    const end = this.marks[this.#at - 1];
    if (end) {
      this.chains.push({
        starts,
        operators,
        end,
        isOutermost: !this.#next || !!this.#next.outermost,
      });
    }
    return left;
  }

  #pipeline(): ExitStatus {
    const [first, prefix] = [this.steps.length, this.#take("!")];
    let outcome = this.#command();
    while (this.#take("|")) {
      const isFilter = FILTER.test(this.#next?.words?.join(" ") ?? "");
      const last = this.#flag(first, { inSubshell: true }, this.#command());
      outcome = this.pipefail && outcome !== "passes" ? "either" : isFilter ? "passes" : last;
    }
    // `time` is masked as `!` too.
    return prefix && this.code[prefix.from] === "!" ? branch(outcome, "fails", "passes") : outcome;
  }

  #command(): ExitStatus {
    const [first, mark] = [this.steps.length, this.marks[this.#at++]];
    if (!mark) return "either";
    if (mark.words) return this.#simple(mark.words.map(unquoted));
    switch (mark.text) {
      case "x()":
        this.#command();
        return this.#flag(first, { inFunction: true }, "passes");
      case "(":
        return this.#flag(first, { inSubshell: true }, this.#block());
      case "{":
        return this.#block();
      case "if":
        return this.#conditional();
      case "while":
      case "until":
        this.#block();
        return this.#block();
      case "case":
        while (this.#take("x", "in"));
        while (this.#take("x)")) this.#block(";;");
        this.#take("esac");
        return "either";
    }
    this.#take("}");
    return "either";
  }

  /** A list and the word that closes it. */
  #block(closer?: string): ExitStatus {
    const outcome = this.list();
    this.#take(closer ?? this.#next?.text ?? "");
    return outcome;
  }

  #conditional(): ExitStatus {
    const condition = this.#block("then");
    const then = this.#unless(condition === "fails", () => this.list());
    const otherwise = this.#unless(condition === "passes", () => {
      if (this.#take("elif")) return this.#conditional();
      this.#take("else");
      return this.#block("fi");
    });
    return branch(condition, then, otherwise);
  }

  #simple(words: string[]): ExitStatus {
    this.steps.push({ words });
    const program = programOf(words);
    const [[name, status], line] = [program, program.join(" ")];
    if (name === "set") {
      this.#errexit = / -([a-z]*e|o errexit)/.test(line) ||
        (this.#errexit && !/ \+\w*e/.test(line));
      this.pipefail ||= line.includes("pipefail");
    }
    if (name === undefined) return /\$\(|`/.test(words.join()) ? "either" : "passes";
    if (name === "false") return "fails";
    if (name === "exit" || name === "return") return status === "0" ? "passes" : "either";
    if (ALWAYS_PASSES.test(name) || ALWAYS_TRUE.test(line)) return "passes";
    const inner = codeRunBy(program);
    return inner !== undefined && controlFlow(inner)?.cannotFail ? "passes" : "either";
  }

  /** Passes a construct, and drops its steps if it is skipped. */
  #unless(isSkipped: boolean, pass: () => ExitStatus): ExitStatus {
    const [first, outcome] = [this.steps.length, pass()];
    if (isSkipped) this.steps.length = first;
    return outcome;
  }

  #flag(first: number, flags: Partial<SimpleCommand>, outcome: ExitStatus): ExitStatus {
    for (const step of this.steps.slice(first)) Object.assign(step, flags);
    return outcome;
  }
}

function branch(condition: ExitStatus, then: ExitStatus, otherwise: ExitStatus): ExitStatus {
  if (condition !== "either") return condition === "passes" ? then : otherwise;
  return then === otherwise ? then : "either";
}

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
