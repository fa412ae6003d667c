// What the record keeps of the proof.
import { testCountsSchema } from "../../ecosystems/test_counts.ts";
import * as z from "../../files/zod.ts";

/** What a check said with one side's tests on the other's source. It is null if that run was not needed. */
const readingSchema = z.object({ outcome: z.string(), tests: testCountsSchema.nullable() })
  .nullable();

const findingsSchema = z.object({
  /** What fails without the work, if anything does. `acceptance` is the person's word for it. */
  shown_by: z.enum(["gate", "new_tests", "task_checks", "acceptance"]).nullable(),
  /** The starting tests on the delivered source, and the delivered tests on the starting source. */
  old_tests: readingSchema,
  new_tests: readingSchema,
  /** Each finished task, with its `check_command` on the starting source and on the delivered work. */
  tasks: z.array(z.object({
    cycle: z.number(),
    task: z.string(),
    command: z.string().nullable(),
    is_retired: z.boolean(),
    before: readingSchema,
    after: readingSchema,
  })),
  /** `diff` is null where tests were only added. */
  test_changes: z.array(
    z.object({ path: z.string(), what: z.string(), diff: z.string().nullable() }),
  ),
});

/** What the checks say of the work since one baseline. */
export type RecordedFindings = z.output<typeof findingsSchema>;

/** The fields of a `proof` event. */
export const proofEventSchema = z.object({
  type: z.literal("proof"),
  cycle: z.number(),
  ...findingsSchema.shape,
  /** The findings for the work since the request with this `number`, and what the objective gate said then. */
  request: z.object({ ...findingsSchema.shape, number: z.int(), gate: readingSchema }).optional(),
  is_reviewed: z.boolean(),
  doubts: z.array(z.object({
    text: z.string(),
    path: z.string().nullable(),
    settled_by: z.enum(["review", "person"]).nullable(),
  })),
});

/** What shows that finished work was done, and what is left to judge. */
export type ProofEvent = z.output<typeof proofEventSchema>;
