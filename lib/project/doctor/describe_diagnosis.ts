import { type Block, heading, type Inline, type Line, paragraph } from "../../text/document.ts";
import { counted } from "../../text/phrases.ts";
import type { Diagnosis, Finding } from "./diagnose.ts";

/** A diagnosis for a person: what is there, what to fix, and what could be added. */
export function describeDiagnosis({ config, engines, tools }: Diagnosis): Block[] {
  const findings = [...engines, ...tools];
  const toFix = [
    ...config.problems.map((problem) => [paragraph(problem)]),
    ...findings.filter(({ ok }) => !ok).map(remedy),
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
function remedy({ name, problem, fix = "", ok }: Finding): Block[] {
  const [, lead, command] = /^(.*) with `([^`]+)`\.$/.exec(fix) ?? [];
  const advice = (lead ? `${lead}:` : fix).split("`")
    .map((part, index): Inline => index % 2 ? { code: part } : part);
  const opening = paragraph({ strong: name }, ok ? ": " : `: ${problem}. `, ...advice);
  return command ? [opening, { verbatim: command, language: "sh" }] : [opening];
}

function section(title: string, entries: Block[][]): Block[] {
  return entries.length ? [heading(2, title), ...entries.flat()] : [];
}
