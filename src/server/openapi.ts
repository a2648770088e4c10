import { z } from "zod";
import { PARAMETER } from "../client/routes.ts";
import { METRICS, type Operation, PRIVATE } from "./operation.ts";
import { PROBLEM_TYPE } from "./problem.ts";
import { named } from "./schemas.ts";

const JSON_TYPE = "application/json";
const SCHEMAS = "#/components/schemas/";

/** The OpenAPI 3.1 document of exactly the operations that the app serves. */
export function openApiDocument(operations: readonly Operation[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const operation of operations) {
    const method = operation.method.toLowerCase();
    paths[operation.path] = { ...paths[operation.path], [method]: describe(operation) };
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

function describe(operation: Operation): object {
  const { name, path, summary, who, body, reply, media = JSON_TYPE } = operation;
  const inPath = [...path.matchAll(new RegExp(PARAMETER, "g"))].map(([, name]) => [
    name,
    z.string(),
  ]);
  const success = reply
    ? { 200: { description: "Done.", content: { [media]: { schema: jsonSchema(reply) } } } }
    : { 204: { description: "Done." } };
  return {
    operationId: name,
    summary,
    description: `Who may call it: ${who}.`,
    security: path.startsWith(PRIVATE) || path === METRICS ? undefined : [],
    parameters: [
      ...parameters("path", z.object(Object.fromEntries(inPath))),
      ...parameters("query", operation.query),
      ...parameters("header", operation.headers),
    ],
    requestBody: body && {
      required: !body.safeParse({}).success,
      content: { [JSON_TYPE]: { schema: jsonSchema(body) } },
    },
    responses: { ...success, default: { $ref: "#/components/responses/Problem" } },
  };
}

function parameters(place: string, fields: z.ZodObject | undefined): object[] {
  return Object.entries(fields?.shape ?? {}).map(([name, field]) => ({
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
