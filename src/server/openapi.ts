import { z } from "zod";
import * as inputs from "../operations/inputs.ts";
import * as replies from "../operations/replies.ts";
import { type Name, operations, PARAMETER, rows } from "../operations/table.ts";
import { METRICS, PRIVATE } from "./mount.ts";
import { PROBLEM_TYPE, type Problem, type ProblemCode, problemStatus } from "./problem.ts";

const JSON_TYPE = "application/json";
const SCHEMAS = "#/components/schemas/";

const problem = replies.objectOf<Problem>({
  type: z.literal("about:blank"),
  title: z.string(),
  status: z.int(),
  code: z.enum(Object.keys(problemStatus) as ProblemCode[]),
  detail: z.string(),
});

const named: Record<string, z.ZodType> = { ...replies.named, Problem: problem };
const [inputSchemas, replySchemas] = [{ ...inputs }, { ...replies }];
const keyHeader = z.object({ "Idempotency-Key": inputs.identifier });

/** The OpenAPI 3.1 document of the table of operations. */
export function openApiDocument(): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const name of Object.keys(operations) as Name[]) {
    const { method, path } = rows[name];
    paths[path] = { ...paths[path], [method.toLowerCase()]: describe(name) };
  }
  const schemas = Object.entries(named).map(([name, schema]) => [name, jsonSchema(schema, schema)]);
  return {
    openapi: "3.1.0",
    info: {
      title: "askfirst",
      version: "1",
      description: "A gate between AI agents and their tools.",
      license: { name: "MIT", identifier: "MIT" },
    },
    security: [{ bearer: [] }],
    paths,
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer", description: "An API key or a personal token." },
      },
      responses: {
        Problem: {
          description: "A fault, as an RFC 9457 problem document with a stable `code`.",
          content: { [PROBLEM_TYPE]: { schema: { $ref: `${SCHEMAS}Problem` } } },
        },
      },
      schemas: Object.fromEntries(schemas),
    },
  };
}

function describe(name: Name): object {
  const { method, path, summary, who, keyed, media = JSON_TYPE, ...row } = rows[name];
  const input = row.input && inputSchemas[row.input];
  const reply = row.reply && replySchemas[row.reply];
  const [query, body] = method === "GET" ? [input] : [undefined, input];
  const [, inPath] = PARAMETER.exec(path) ?? [];
  const success = reply
    ? { 200: { description: "Done.", content: { [media]: { schema: jsonSchema(reply) } } } }
    : { 204: { description: "Done." } };
  return {
    operationId: name,
    summary,
    description: `Who may call it: ${who}.`,
    security: path.startsWith(PRIVATE) || path === METRICS ? undefined : [],
    parameters: [
      ...parameters("path", inPath && z.object({ [inPath]: z.string() })),
      ...parameters("query", query),
      ...parameters("header", keyed && keyHeader),
    ],
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: { [JSON_TYPE]: { schema: jsonSchema(body) } },
    },
    responses: { ...success, default: { $ref: "#/components/responses/Problem" } },
  };
}

function parameters(place: string, fields: unknown): object[] {
  return Object.entries(fields instanceof z.ZodObject ? fields.shape : {}).map(([name, field]) => ({
    name,
    in: place,
    required: !field.safeParse(undefined).success,
    schema: jsonSchema(field),
  }));
}

/** Named schemas become references, except the one being `defined`. */
function jsonSchema(schema: z.ZodType, defined?: z.ZodType): object {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    // For replies too: it leaves objects open, so that a later version can add fields.
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      const name = Object.keys(named).find((name) => named[name] === (zodSchema as unknown));
      if (name !== undefined && named[name] !== defined) {
        for (const keyword of Object.keys(jsonSchema)) delete jsonSchema[keyword];
        jsonSchema.$ref = SCHEMAS + name;
      } else if (zodSchema instanceof z.ZodCustom && !zodSchema.safeParse("").success) {
        // The custom types are any JSON value, and any JSON object.
        jsonSchema.type = "object";
      }
    },
  });
  return converted;
}
