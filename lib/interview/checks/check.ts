import { isMapping, mapping } from "../../files/fields.ts";
import * as z from "../../files/zod.ts";
import { refusing } from "../answers/values.ts";
import { type CheckKind, KINDS } from "./kinds.ts";

type Name = keyof typeof KINDS;

/** The keys of every kind of check. Inferring a parameter's type turns their union into an intersection. */
type AllKeys = typeof KINDS[Name] extends { describe: (check: infer Keys) => unknown } ? Keys
  : never;

/** A check of either gate. Exactly one of the keys that name a kind is set. */
export type GateCheck = Partial<AllKeys>;

const NAMES = Object.keys(KINDS) as Name[];

/** The kind that each key goes with. */
const OWNERS = new Map(
  NAMES.flatMap((name) => Object.keys(KINDS[name].keys([])).map((key) => [key, name])),
);

/** One check of the objective gate. */
export const objectiveCheckSchema = checkSchema(["gaps"]);

/** One check of the cycle gate. Its `custom` code may say `gaps`, so a check can move between gates. */
export const cycleCheckSchema = checkSchema(["errors", "gaps"]);

/** The kind of a valid check. */
export function kindOf(check: GateCheck): CheckKind<GateCheck> {
  return KINDS[nameOf(check)];
}

/** The file that a check is about, if it is about one. */
export function fileOf(check: GateCheck): string | undefined {
  return kindOf(check).isOfFile ? check[nameOf(check)] : undefined;
}

function nameOf(check: GateCheck): Name {
  return NAMES.find((name) => name in check)!;
}

function checkSchema(arrays: string[]): z.ZodType<GateCheck> {
  const keys = NAMES.flatMap((name) => Object.entries<z.ZodType>(KINDS[name].keys(arrays)));
  const optional = keys.map((
    [key, schema],
  ) => [key, schema.optional().describe(schema.description!)]);
  const fields: z.ZodType<GateCheck> = mapping(Object.fromEntries(optional));
  return z.preprocess(explainSlips, refusing(fields, shapeProblem));
}

function explainSlips(value: unknown, context: z.core.$RefinementCtx): unknown {
  if (typeof value === "string") {
    context.addIssue("must say its kind, as in { command: npm test } or { file: report.md }");
  }
  if (!isMapping(value)) return value;
  // `contains: ## Title` is a comment to YAML. Left out like other blanks, it would weaken the check.
  const blanks = Object.entries(value)
    .filter(([key, item]) => /^(contains|matches)$/i.test(key) && (item === "" || item === null));
  return { ...value, ...Object.fromEntries(blanks.map(([key]) => [key, [""]])) };
}

function shapeProblem(check: GateCheck): string | undefined | false {
  const [name, second] = NAMES.filter((name) => name in check);
  if (!name) return `needs one of the keys ${NAMES.join(", ")}`;
  if (second) {
    return `has both ${name} and ${second}. Make them two checks, each with its own dash.`;
  }
  const stray = Object.keys(check).find((key) => OWNERS.get(key) !== name);
  if (stray) return `has ${stray}, which goes with ${OWNERS.get(stray)} and not with ${name}`;
  return kindOf(check).problem?.(check);
}
