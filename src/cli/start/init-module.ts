import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { badInput, messageOf } from "../../fault.ts";
import { quote } from "../../json/quote.ts";

type Members = Record<string, unknown>;

/** An export, an agent's `tools` in it, and a list in those. */
const DEEPEST = 3;

const schemaKeys = ["inputSchema", "input_schema", "parameters", "schema"];

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null;

/**
 * Runs a module, and lists the tools of the AI SDK, LangChain or OpenAI Agents that it exports:
 * alone, in a list, by name in an object, or under `tools`.
 */
export async function toolsOfModule(file: string): Promise<object[]> {
  if (!existsSync(file)) throw badInput(`There is no file ${quote(file)}.`);
  const exported: unknown = await import(pathToFileURL(file).href).catch((cause) => {
    const hint = /ts$/i.test(file) ? " For TypeScript, set NODE_OPTIONS='--import tsx'." : "";
    throw badInput(`${quote(file)} could not be loaded: ${messageOf(cause)}.${hint}`);
  });
  const found = new Map<Members, string>();
  collect(exported, undefined, 0, found);
  const byName = new Map([...found].map(([tool, name]) => [name, tool]));
  if (byName.size === 0) {
    throw badInput(
      `${quote(file)} exports no tools. Export them as a list, or by name in an object.`,
    );
  }
  const tools: object[] = [];
  for (const [name, tool] of byName) {
    const inputSchema = await jsonSchemaOf(tool).catch((cause) => {
      throw badInput(`The schema of ${quote(name)} has no JSON form: ${messageOf(cause)}`);
    });
    tools.push({ name, description: tool.description, inputSchema });
  }
  return tools;
}

function collect(
  value: unknown,
  key: string | undefined,
  depth: number,
  found: Map<Members, string>,
) {
  if (!isObject(value)) return;
  const isTool = schemaKeys.some(
    (each) => isObject(value[each]) || typeof value[each] === "function",
  );
  if (isTool && depth > 0) {
    const name = typeof value.name === "string" ? value.name : key;
    // The model knows a tool by its key in a set, which need not be the name of its own export.
    if (name !== undefined && (depth > 1 || !found.has(value))) found.set(value, name);
  } else if (depth <= DEEPEST) {
    const inner = depth > 0 && isObject(value.tools) ? { tools: value.tools } : value;
    for (const [name, each] of Object.entries(inner)) {
      collect(
        each,
        Array.isArray(inner) || name === "default" ? undefined : name,
        depth + 1,
        found,
      );
    }
  }
}

/** Each framework's own conversion, so that the policy holds the schema that the model is given. */
async function jsonSchemaOf(tool: Members): Promise<unknown> {
  const schema = schemaKeys.map((key) => tool[key]).find(Boolean);
  if (isObject(schema) && Object.getPrototypeOf(schema) === Object.prototype && "type" in schema) {
    if (!("~standard" in schema)) return schema;
  }
  if (schema === tool.schema) {
    const { toJsonSchema } = await import("@langchain/core/utils/json_schema");
    return toJsonSchema(schema as Parameters<typeof toJsonSchema>[0]);
  }
  const { asSchema } = await import("ai");
  return asSchema(schema as Parameters<typeof asSchema>[0]).jsonSchema;
}
