// The answers that a loop.sh gives as it stands, hand edits and all. It needs no session, and runs nothing.
import { isDeepStrictEqual } from "node:util";
import template from "../../../templates/loop.sh" with { type: "text" };
import { exists } from "../../files/exists.ts";
import { bareCode } from "../../loop_script/bash/bare_code.ts";
import type { Span } from "../../loop_script/bash/mask/cursor.ts";
import { programsIn } from "../../loop_script/bash/programs_in.ts";
import { readScript } from "../../loop_script/bash/read_script.ts";
import { GATES, TASK_CHECK } from "../../loop_script/hook_names.ts";
import { LoopScript } from "../../loop_script/loop_script.ts";
import { fingerprintsOf } from "../../loop_script/patch/fingerprints.ts";
import type { ListEntry } from "../../loop_script/patch/merge_items.ts";
import { unindented } from "../../loop_script/patch/splice.ts";
import { fingerprint } from "../../text/fingerprint.ts";
import {
  asWritten,
  type Constraints,
  type PartialAnswers,
  partialAnswersSchema,
} from "../answers/answers.ts";
import { RUN_SYMBOLS } from "../answers/run_answers.ts";
import type { GateCheck } from "../checks/check.ts";
import { cycleGateChecks } from "../checks/gate_code.ts";
import { isShadowed } from "../checks/given_code.ts";
import type { OwnCode, ScriptAnswers } from "../interview.ts";
import type { Part } from "./part.ts";
import { partsOf } from "./parts.ts";
import { type PlanAnswers, protection } from "./prompt_text.ts";
import { isEdited, readPart } from "./read_part.ts";
import { isSamePart } from "./verdict.ts";

/** All that a script says. */
export interface ReadBack extends ScriptAnswers {
  script: LoopScript;
  /** The script's answers without those that a person added by hand. */
  generated: PartialAnswers;
  /** The symbols that a person has written, changed or deleted. */
  edited: string[];
  /** Each piece of a gate that a person wrote, whether or not it is among the answers. */
  ownChecks: OwnCode[];
  /** Whether code that is not among the answers can fail the objective gate. */
  hasOwnGate: boolean;
}

type ReadPart = Part & { entries: ListEntry[] };

const SETTING =
  /(?<![\w$])(LOOP_\w+|KEY_OBJECTIVE|PROTECTED_PATHS|MAY_CHANGE|POST_PHASES)(?=[+:]?=)/g;

let blankVerify: string[] | undefined;

/** Reads back the script in `file`, or the template if there is none. */
export function readBackFile(file: string): ReadBack {
  return readBack(new LoopScript(exists(file) ? readScript(file) : template, file));
}

/** Reads a script back: all of it, or only some `symbols`. */
export function readBack(script: LoopScript, symbols?: string[]): ReadBack {
  const fingerprints = fingerprintsOf(script);
  const stamped = ({ name }: Part) => ({ script, fingerprint: fingerprints.get(name) });
  const parts = partsOf(script, {})
    .map((part) => ({
      ...part,
      entries: symbols?.includes(part.name) ?? true
        ? entriesOf(part, readPart(part, stamped(part)).entries)
        : [],
    }));
  const answers = answersIn(parts, script);
  const codeOf = (symbol: string, span: Span): OwnCode => (
    { symbol, code: unindented(script.source, span) }
  );
  const among = (isWanted: (entry: ListEntry, part: Part) => boolean): OwnCode[] =>
    parts.flatMap((part) =>
      part.entries.filter((it) => isWanted(it, part)).map((it) => codeOf(part.name, it))
    );
  const isUnread = ({ item }: ListEntry, { name }: Part): boolean =>
    item === undefined ||
    (name === "POST_PHASES" && !answers.post_phases?.some((phase) => phase.name === item));
  const inVerify = addedToVerify(script, parts).map((it) => codeOf("verify", it));
  const gates: string[] = [...GATES, TASK_CHECK];
  const generated = parts.map((it) => ({
    ...it,
    entries: it.entries.filter(({ isOwn }) => !isOwn),
  }));
  return {
    script,
    answers,
    own: [...otherSettings(script, parts), ...inVerify, ...among(isUnread)],
    generated: among(({ isOwn }) => isOwn).length > 0 ? answersIn(generated, script) : answers,
    edited: parts.filter((part) => isEdited(part, stamped(part))).map(({ name }) => name),
    ownChecks: [...inVerify, ...among(({ isOwn }, { name }) => isOwn && gates.includes(name))],
    hasOwnGate: hasOwnGate(script, parts.find(({ name }) => name === "verify_objective")!),
  };
}

/** Whether a script has this objective already. */
export function hasObjective({ answers }: ReadBack, objective = ""): boolean {
  return asWritten(answers.objective ?? "") === asWritten(objective.trim());
}

/** Whether a script that gives the answers `read` is just what `answers` would make it. */
export function isAsAnswered(read: ReadBack, answers: PartialAnswers): boolean {
  if (isDeepStrictEqual(read.answers, answers)) return true;
  const [a, b] = [partsOf(read.script, answers), partsOf(read.script, read.answers)];
  return a.every((part) => b.some((it) => it.name === part.name && isSamePart(it, part)));
}

/**
 * Whether hand-written code can fail the gate. In a gate that riffloop wrote, that takes a line
 * which adds a gap or returns. In any other gate, every line counts.
 */
function hasOwnGate(script: LoopScript, { entries, contents: { layout } }: ReadPart): boolean {
  const mayFail = (code: string): boolean =>
    /\bgaps\+=|\b(return|exit)\b/.test(bareCode(code)) ||
    programsIn(code).some((name) => isShadowed(name, script));
  return entries.some(({ item, text }) =>
    item === undefined && (!layout!.admits([]) || mayFail(text))
  );
}

/** If a part holds one value but has several entries, only a generated entry counts as that value. */
function entriesOf({ contents: { isSingle } }: Part, entries: ListEntry[]): ListEntry[] {
  if (!isSingle || entries.length === 1) return entries;
  return entries.map((entry) => entry.isOwn ? { ...entry, item: undefined } : entry);
}

function answersIn(parts: ReadPart[], script: LoopScript): PartialAnswers {
  function valueOf<Value>(symbol: string): Value | undefined {
    const part = parts.find(({ name }) => name === symbol);
    const items = part?.entries.map(({ item }) => item).filter((it) => it !== undefined) ?? [];
    return items.length > 0 ? part!.contents.answersOf(items) as Value : undefined;
  }
  const [printer] = script.definitionsOf("_objective_block");
  const isLong = /\bgen_objective\b/.test(bareCode(script.textOf(printer!)));
  const planned = valueOf<PlanAnswers>("gen_plan_prompt");
  const delivered = cycleGateChecks({ ...planned }).map(fingerprint);
  const cycle_checks = valueOf<GateCheck[]>("verify")?.filter((it) =>
    !delivered.includes(fingerprint(it))
  );
  const post_phases = valueOf<string[]>("POST_PHASES")
    ?.flatMap((name) => valueOf(`gen_${name}_prompt`) ?? []);
  const run = Object.entries(RUN_SYMBOLS).map(([key, symbol]) => [key, valueOf(symbol)])
    .filter(([, answer]) => answer !== undefined);
  const rules = valueOf<Constraints>("gen_build_prompt");
  return partialAnswersSchema.parse({
    objective: valueOf(isLong ? "gen_objective" : "KEY_OBJECTIVE"),
    objective_checks: valueOf("verify_objective"),
    ...planned,
    cycle_checks: cycle_checks?.[0] && cycle_checks,
    task_checks: valueOf(TASK_CHECK),
    constraints: parts.some((it) =>
        it.name === "PROTECTED_PATHS" && (it.site || fingerprintsOf(script).has(it.name))
      )
      ? withEnforced(rules, valueOf("PROTECTED_PATHS"))
      : rules,
    post_phases: post_phases?.[0] && post_phases,
    run: run[0] && Object.fromEntries(run),
  });
}

/** A path is protected only if the list has it. One that only the prompt names is a rule like any other. */
function withEnforced(rules?: Constraints, protect?: string[]): Constraints | undefined {
  const asked = rules?.protect?.filter((path) => !protect?.includes(path)).map(protection) ?? [];
  const notes = [...asked, ...rules?.notes ?? []];
  return (rules ?? protect) && { ...rules, protect, notes: notes.length > 0 ? notes : undefined };
}

/** The statements at the top of a script that set something otherwise than a part does. */
function otherSettings(script: LoopScript, parts: ReadPart[]): OwnCode[] {
  const spans = parts.flatMap(({ site, entries, contents }) =>
    contents.layout?.isArray ? [site!, ...entries] : site ?? []
  );
  return script.statementsIn("KEY OBJECTIVE", "VERIFY OBJECTIVE")
    .concat(script.outline.statements.filter(({ to }) => to < script.markers["KEY OBJECTIVE"].from))
    .filter((it) => !it.body && !spans.some(({ from }) => from >= it.from && from < it.to))
    .flatMap((it) =>
      [...new Set(bareCode(script.textOf(it)).match(SETTING))]
        .map((symbol) => ({ symbol, code: script.textOf(it) }))
    );
}

/** The statements of verify() that are neither in its marked block nor the template's. */
function addedToVerify(script: LoopScript, parts: Part[]): Span[] {
  const bareIn = (script: LoopScript, span: Span): string => bareCode(script.textOf(span));
  if (!blankVerify) {
    const blank = new LoopScript(template, "");
    blankVerify = blank.need("verify", "VERIFY").body!.map((it) => bareIn(blank, it));
  }
  const { site, owner } = parts.find(({ name }) => name === "verify")!;
  return owner!.body!.filter((it) =>
    !(site && it.from > site.from && it.from < site.to) &&
    !blankVerify!.includes(bareIn(script, it))
  );
}
