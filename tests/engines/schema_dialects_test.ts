import { strictSchema } from "../../lib/engines/schema_dialects.ts";
import * as z from "../../lib/files/zod.ts";
import { assert, describe, it } from "../support/testing.ts";

const strict = (schema) => strictSchema(z.toJSONSchema(schema, { io: "input" }));

describe("strictSchema", () => {
  it("requires every property at every depth, with null for an optional one", () => {
    const item = z.object({ default: z.string(), items: z.number().default(1) });
    assert.deepEqual(strict(z.object({ ideas: z.array(item) })), {
      type: "object",
      required: ["ideas"],
      additionalProperties: false,
      properties: {
        ideas: {
          type: "array",
          items: {
            type: "object",
            required: ["default", "items"],
            additionalProperties: false,
            properties: {
              default: { type: "string" },
              items: { anyOf: [{ type: "number" }, { type: "null" }] },
            },
          },
        },
      },
    });
  });

  it("spells a choice of objects as anyOf", () => {
    const choice = z.discriminatedUnion(
      "is",
      ["a", "b"].map((is) => z.object({ is: z.literal(is) })),
    );
    const { anyOf } = strict(z.object({ choice })).properties.choice;
    assert.deepEqual(anyOf.map((option) => option.additionalProperties), [false, false]);
  });

  it("gives up on what strict mode cannot say, rather than change its meaning", () => {
    assert.equal(strict(z.array(z.string())), undefined);
    for (const field of [z.record(z.string(), z.number()), z.unknown(), z.tuple([z.string()])]) {
      assert.equal(strict(z.object({ field })), undefined);
    }
  });
});
