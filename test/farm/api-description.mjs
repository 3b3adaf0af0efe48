// GitHub's own description of its API: builds replies that fit it, and says where a request or a reply does not.
import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const path = new URL("../tools/github/node_modules/@octokit/openapi/generated/api.github.com.json", import.meta.url);
let loaded;

function load() {
  if (loaded) return loaded;
  // Ajv takes `nullable` only beside a `type`.
  const api = JSON.parse(readFileSync(path, "utf8"), (_, value) =>
    value?.nullable === true && !value.type ? { anyOf: [{ ...value, nullable: undefined }, { type: "null" }] } : value,
  );
  const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false, inlineRefs: false }));
  ajv.addSchema({ components: { schemas: api.components.schemas } }, "api");
  loaded = { api, ajv, validators: new Map() };
  return loaded;
}

function resolved(node) {
  const steps = node.$ref?.split("/").slice(1);
  return steps ? resolved(steps.reduce((parent, key) => parent[key], load().api)) : node;
}

/** An object of the named schema: these fields, and a blank for every other that it requires. */
export function shaped(name, fields) {
  return filled({ $ref: `#/components/schemas/${name}` }, fields);
}

function filled(node, given) {
  const schema = resolved(node);
  const { type, format, properties = {}, required = [], nullable } = schema;
  if (given !== undefined && (given === null || Array.isArray(given) || typeof given !== "object")) return given;
  if (given === undefined && (nullable || schema.anyOf?.at(-1).type === "null")) return null;
  if (type === "object" || given) {
    const keys = new Set([...required, ...Object.keys(given ?? {})]);
    return Object.fromEntries([...keys].map((key) => [key, filled(properties[key] ?? {}, given?.[key])]));
  }
  const strings = { "date-time": "2020-01-01T00:00:00Z", uri: "https://example.test/" };
  return schema.enum?.[0] ?? { string: strings[format] ?? "", integer: 1, number: 1, boolean: false, array: [] }[type];
}

/** GitHub describes these only in general terms, not for each operation. */
const anywhere = [401, 403, 404, 429, 500, 502];

export function faultsIn({ method, route, query, body }, reply) {
  const operation = load().api.paths[route]?.[method.toLowerCase()];
  if (!operation) return ["there is no such operation"];
  const parameters = (operation.parameters ?? []).map(resolved).filter((parameter) => parameter.in === "query");
  const faults = parameters.flatMap(({ name, required }) => (required && !(name in query) ? `${name} is missing` : []));
  for (const [name, text] of Object.entries(query)) {
    const schema = parameters.find((parameter) => parameter.name === name)?.schema;
    faults.push(...(schema ? check(schema, schema.type === "integer" ? Number(text) : text) : [`${name} is unknown`]));
  }
  const sent = operation.requestBody?.content["application/json"].schema;
  if (sent) faults.push(...check({ ...sent, additionalProperties: false }, body));

  const described = operation.responses[reply.status];
  if (!described && !anywhere.includes(reply.status)) faults.push(`it never answers ${reply.status}`);
  const answer = described && resolved(described).content?.["application/json"]?.schema;
  return [...faults, ...check(answer ?? { $ref: "#/components/schemas/basic-error" }, reply.body)];
}

function check(schema, value) {
  const { ajv, validators } = load();
  const text = JSON.stringify(schema).replaceAll('"#/components', '"api#/components');
  if (!validators.has(text)) validators.set(text, ajv.compile(JSON.parse(text)));
  const validate = validators.get(text);
  return validate(value) ? [] : [ajv.errorsText(validate.errors.slice(0, 4))];
}
