type Schema = Record<string, unknown>;

const NAMED_SCHEMAS = ["properties", "$defs", "definitions"];
const LISTED_SCHEMAS = ["anyOf", "oneOf", "allOf", "prefixItems"];
// Strict mode refuses a schema with any of these in it, or one that is not an object at the top.
const NOT_STRICT = ["allOf", "not", "prefixItems", "propertyNames", "patternProperties"];

/** The schema with no draft named: Claude refuses the one that zod names. */
export function plainSchema({ $schema: _, ...schema }: Schema): Schema {
  return schema;
}

/**
 * The schema as OpenAI's strict mode wants it: every property required, with null standing for an
 * absent one, and no others allowed. Undefined if that mode cannot express it.
 */
export function strictSchema(schema: Schema): Schema | undefined {
  let fits = schema.type === "object";
  // It may refuse a length too. The reply is checked against the whole schema afterwards.
  const tighten = (loose: Schema): Schema => {
    const { default: _, minLength: _min, maxLength: _max, oneOf, ...rest } = loose;
    const node = mapChildren(oneOf ? { ...rest, anyOf: oneOf } : rest, tighten);
    fits &&= !NOT_STRICT.some((key) => key in node) &&
      ["type", "anyOf", "$ref", "enum"].some((key) => key in node);
    if (node.type !== "object") return node;
    const required = (node.required ?? []) as string[];
    const properties = Object.entries(node.properties ?? {}).map(([key, value]) =>
      [key, required.includes(key) ? value : { anyOf: [value, { type: "null" }] }] as const
    );
    return {
      ...node,
      properties: Object.fromEntries(properties),
      required: properties.map(([key]) => key),
      additionalProperties: false,
    };
  };
  const strict = tighten(plainSchema(schema));
  return fits ? strict : undefined;
}

function mapChildren(schema: Schema, change: (child: Schema) => Schema): Schema {
  const mapped = (key: string, value: unknown): unknown => {
    if (key === "items") return change(value as Schema);
    if (LISTED_SCHEMAS.includes(key)) return (value as Schema[]).map(change);
    if (!NAMED_SCHEMAS.includes(key)) return value;
    const named = Object.entries(value as Record<string, Schema>);
    return Object.fromEntries(named.map(([name, child]) => [name, change(child)]));
  };
  return Object.fromEntries(Object.entries(schema).map(([key, v]) => [key, mapped(key, v)]));
}
