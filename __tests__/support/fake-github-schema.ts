import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const require = createRequire(import.meta.url);
const fileOf = (name, path) => readFileSync(join(dirname(require.resolve(name)), path), "utf8");

const openapi = JSON.parse(fileOf("@octokit/openapi", "generated/api.github.com.json"));
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false, logger: false, code: { optimize: false } }));

/** A copy with every reference filled in, and without the examples, whose keys Ajv would take for keywords. */
function expand(node) {
  if (Array.isArray(node)) return node.map(expand);
  if (!node || typeof node !== "object") return node;
  if (node.$ref) return expand(node.$ref.split("/").reduce((at, key) => (key === "#" ? at : at[key]), openapi));
  const entries = Object.entries(node).filter(([key]) => !/^examples?$/.test(key) && (key !== "nullable" || node.type));
  const copy = Object.fromEntries(entries.map(([key, value]) => [key, expand(value)]));
  return copy.nullable && copy.enum ? { ...copy, enum: [...new Set([...copy.enum, null])] } : copy;
}

const BLANKS = { integer: 0, number: 0, boolean: false, array: [] };
const FORMATS = { uri: "https://example.invalid/", "date-time": "2027-01-01T00:00:00Z", email: "test@example.com" };

/** Adds the required fields that the fake has no opinion on, and refuses a field that GitHub does not have. */
function complete(schema, value, path) {
  if (value === null || (value === undefined && schema.nullable)) return null;
  if (schema.type === "array" && value) return value.map((item) => complete(schema.items, item, path));
  if (!schema.properties) {
    const [first] = schema.anyOf ?? schema.oneOf ?? schema.allOf ?? [];
    if (first) return complete(first, value, path);
    if (value !== undefined) return value;
    if (schema.type === "object") return {};
    return schema.enum?.[0] ?? BLANKS[schema.type] ?? FORMATS[schema.format] ?? "0".repeat(schema.minLength ?? 0);
  }
  const given = Object.keys(value ?? {}).filter((key) => value[key] !== undefined);
  return Object.fromEntries(
    [...new Set([...(schema.required ?? []), ...given])].map((key) => {
      if (!schema.properties[key]) throw new Error(`GitHub has no field ${path}.${key}`);
      return [key, complete(schema.properties[key], value?.[key], `${path}.${key}`)];
    }),
  );
}

function check(schema, value, what) {
  const validate = ajv.compile(schema);
  if (!validate(value)) throw new Error(`${what}: ${ajv.errorsText(validate.errors)}`);
}

/** One REST operation as GitHub describes it. Its checks throw. */
function describeOperation(path, method, raw) {
  const id = raw.operationId;
  // A ref or a comparison may hold slashes.
  const pattern = path.replace(
    /\{(\w+)\}/g,
    (_, name) => `(?<${name}>${/^(ref|basehead)$/.test(name) ? ".+" : "[^/]+"})`,
  );
  let expanded = null;
  const spec = () => (expanded ??= expand(raw));
  return {
    id,
    method: method.toUpperCase(),
    pattern: new RegExp(`^${pattern}$`),
    checkRequest(query, body) {
      for (const [name, text] of Object.entries(query)) {
        const { schema } = spec().parameters.find((one) => one.in === "query" && one.name === name) ?? {};
        if (!schema) throw new Error(`${id} has no parameter ${name}`);
        check(schema, schema.type === "integer" ? Number(text) : text, `${id} ${name}`);
      }
      const schema = spec().requestBody?.content["application/json"].schema;
      const unknown = Object.keys(body ?? {}).find((key) => !schema?.properties[key]);
      if (unknown) throw new Error(`${id} takes no field ${unknown}`);
      if (schema) check(schema, body, `${id} request`);
    },
    completeReply(status, value) {
      if (!spec().responses[status]) throw new Error(`${id} never answers ${status}`);
      const schema = spec().responses[status].content?.["application/json"]?.schema;
      if (!schema) return undefined;
      const reply = complete(schema, value, id);
      check(schema, reply, `${id} reply`);
      return reply;
    },
  };
}

export function operationsFor(ids) {
  return Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).flatMap(([method, raw]) =>
      ids.includes(raw.operationId) ? describeOperation(path, method, raw) : [],
    ),
  );
}

let schema = null;

/** Validates and runs a query against GitHub's own schema, so the reply has the schema's shape too. */
export function runGraphql({ query, variables }, rootValue) {
  const { buildSchema, graphqlSync } = require("graphql");
  schema ??= buildSchema(fileOf("@octokit/openapi", "../graphql-schema/schema.graphql"), {
    assumeValid: true,
    noLocation: true,
  });
  const { data, errors } = graphqlSync({ schema, source: query, variableValues: variables, rootValue });
  const invalid = errors?.find((error) => !error.originalError?.type);
  if (invalid) throw invalid;
  return {
    data,
    errors: errors?.map(({ message, path, originalError }) => ({ type: originalError.type, path, message })),
  };
}
