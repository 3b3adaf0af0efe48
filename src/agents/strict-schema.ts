interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: boolean | Schema;
  items?: Schema | Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  enum?: unknown[];
  const?: unknown;
  description?: string;
  $ref?: string;
  definitions?: Record<string, Schema>;
  $defs?: Record<string, Schema>;
}

class NotExpressible extends Error {}

/**
 * A draft-07 schema in the subset that OpenAI's strict mode takes: closed objects with every property required,
 * an optional one being nullable. Bounds and formats are dropped, since the engine validates the answer.
 * Undefined where the subset cannot say it (a map, a tuple, "anything"): then only the prompt carries the schema.
 */
export function strictSchema(schema: object): object | undefined {
  const root = schema as Schema;
  if (root.type !== "object") return undefined;
  try {
    const definitions = root.definitions ?? root.$defs;
    return { ...convert(root), ...(definitions && { $defs: mapValues(definitions, convert) }) };
  } catch (error) {
    if (error instanceof NotExpressible) return undefined;
    throw error;
  }
}

function convert(schema: Schema): Schema {
  const { type, description, items, allOf } = schema;
  if (schema.$ref) return { $ref: schema.$ref.replace("#/definitions/", "#/$defs/") };
  // Draft-07 allows nothing beside a $ref, so a described one comes wrapped.
  if (allOf?.length === 1 && allOf[0]) return convert(allOf[0]);
  const described = description === undefined ? {} : { description };
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return { ...described, anyOf: choices.map(convert) };
  if (type === undefined || allOf) throw new NotExpressible();
  if (type.includes("object")) return { ...described, type, ...closedObject(schema) };
  if (type.includes("array")) {
    if (!items || Array.isArray(items)) throw new NotExpressible();
    return { ...described, type, items: convert(items) };
  }
  const values = "const" in schema ? [schema.const] : schema.enum;
  return { ...described, type, ...(values && { enum: values }) };
}

function closedObject({ properties, required }: Schema): Schema {
  if (!properties) throw new NotExpressible();
  return {
    properties: mapValues(properties, (property, name) =>
      required?.includes(name) ? convert(property) : nullable(convert(property)),
    ),
    required: Object.keys(properties),
    additionalProperties: false,
  };
}

function nullable(schema: Schema): Schema {
  const allowsNull = [schema, ...(schema.anyOf ?? [])].some(({ type }) => type?.includes("null"));
  return allowsNull ? schema : { anyOf: [schema, { type: "null" }] };
}

function mapValues(schemas: Record<string, Schema>, map: (schema: Schema, name: string) => Schema) {
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, map(schema, name)]));
}
