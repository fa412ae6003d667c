import { type Block, heading, type Inline, type Line, paragraph } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import type { Diagnosis, Finding, ScriptEngine } from "./diagnose.ts";

const SCRIPT_ENGINES: Record<ScriptEngine, string> = {
  "no script": "There is no loop.sh of riffloop's here.",
  "built in": "loop.sh has an engine of its own, which needs python3.",
  "variable": "loop.sh will run the command in $RIFFLOOP.",
  "vendored": "loop.sh will run the copy of riffloop in .riffloop/.",
  "pointer": "loop.sh will run the riffloop that wrote it.",
  "path": "loop.sh will run the riffloop on PATH.",
  "last used": "loop.sh will run the riffloop that last wrote a script on this machine.",
  "missing": "loop.sh will find no riffloop to run.",
};

const NO_ENGINE: Block[] = [
  paragraph({ strong: "loop.sh" }, ": install riffloop, or point the script to this one:"),
  { verbatim: "riffloop init", language: "sh" },
];

/** A diagnosis for a person: what is there, what to fix, and what could be added. */
export function describeDiagnosis({ config, engines, tools, loop, sandbox }: Diagnosis): Block[] {
  const findings = [...engines, ...tools];
  const toFix = [
    ...config.problems.map((problem) => [paragraph(problem)]),
    ...findings.filter(({ ok }) => !ok).map(remedy),
    ...loop.engine === "missing" ? [NO_ENGINE] : [],
  ];
  const toAdd = findings.filter(({ ok, fix }) => ok && fix).map(remedy);
  const usable = engines.filter(({ problem }) => !problem);
  return [
    { table: [["Engine", "Version", "State"], ...engines.map(row)] },
    { table: [["Tool", "Version", "State"], ...tools.map(row)] },
    paragraph(
      config.state === "absent"
        ? `There is no ${config.file}, so the defaults apply.`
        : `${config.file} is ${config.state}.`,
      ` ${SCRIPT_ENGINES[loop.engine]}`,
    ),
    paragraph(
      sandbox.confined
        ? `A loop's writes are confined, by ${sandbox.by}, unless its script sets LOOP_SANDBOX=0.`
        : `A loop's writes are not confined, since ${sandbox.why}.`,
    ),
    ...section("Optional", toAdd),
    ...section("To fix", toFix),
    paragraph(
      { strong: toFix.length ? `${counted(toFix.length, "problem")} to fix.` : "Nothing to fix." },
      usable.length ? "" : ' No engine can answer yet, but "manual" lets you answer by hand.',
    ),
  ];
}

function row({ name, version = "", state, ok, problem }: Finding): Line[] {
  if (!ok) return [name, version, { strong: state }];
  if (problem) return [name, version, { quiet: state }];
  return [name, version, state === "installed" ? "installed; sign-in not checked" : state];
}

/** A command that ends the advice goes on a line of its own, unwrapped, so that it can be copied. */
function remedy({ name, state, problem, fix = "", ok }: Finding): Block[] {
  const [, lead, command] = /^(.*) with `([^`]+)`\.$/.exec(fix) ?? [];
  const advice = (lead ? `${lead}:` : fix).split("`")
    .map((part, index): Inline => index % 2 ? { code: part } : part);
  const isAbsent = ok && state === "not installed";
  const opening = paragraph({ strong: name }, isAbsent ? ": " : `: ${problem}. `, ...advice);
  return command ? [opening, { verbatim: command, language: "sh" }] : [opening];
}

function section(title: string, entries: Block[][]): Block[] {
  return entries.length ? [heading(2, title), ...entries.flat()] : [];
}
