import { childOf, parseSteps } from "../../policy/field.ts";
import { type Schema, typeInSchema } from "../../policy/schema/schema.ts";
import { type DraftArgument, isOptional } from "./arguments.ts";
import type { KnownTool } from "./profiles/index.ts";
import type { DraftTool } from "./tools.ts";

const PLACEHOLDER = /\{([^}]+)\}/g;
/** No read of a known server takes one of these, so a tool that does is another of that name. */
const TAKES_ORDERS =
  /^(?:command|cmd|script|code|sql|url|out|output(?:_?(?:file|path|dir))?|dest.*|delete|overwrite|save.*)$/i;

/** A profile's entry cut to the tool's own schema. Undefined if the tool is not as it expects. */
export function fitted(known: KnownTool, { annotations }: DraftTool, schema: Schema) {
  const typeAt = (path: string) => typeInSchema(schema, parseSteps(path) ?? []);
  const changes = annotations?.readOnlyHint === false;
  const takesOrders = [...schema.names].some((name) => TAKES_ORDERS.test(name));
  if (
    (known.class === "read" && changes) ||
    ((known.class === "read" || known.class === "draft") && takesOrders)
  )
    return undefined;

  const args: DraftArgument[] = [];
  for (const [path, type] of Object.entries(known.args ?? {})) {
    const name = path.replace("[]", "");
    const fits =
      type === "list"
        ? childOf(childOf(schema.json.properties, name), "type") === "array"
        : typeAt(path) === "string";
    if (fits) args.push({ path, type, optional: isOptional(schema, name) });
    else if (known.class === "read" || schema.names.has(name)) return undefined;
  }
  const has = (path: string) =>
    typeAt(path) !== undefined || args.some((each) => each.path === path);
  const pick = (choices: string) => choices.split("|").find(has);
  const isWhole = [...(known.summary?.[0].matchAll(PLACEHOLDER) ?? [])].every(([, choices = ""]) =>
    pick(choices),
  );
  const [en, pt] = (isWhole ? (known.summary ?? []) : []).map((text) =>
    JSON.stringify(text.replace(PLACEHOLDER, (_, choices) => `{${pick(choices)}}`)),
  );
  const rule = known.rule && has(known.rule.on) ? known.rule : undefined;
  return {
    class: known.class,
    why: [`from the ${known.server} profile`, known.why ?? []].flat().join(": "),
    args,
    target: known.target !== undefined && has(known.target) ? known.target : undefined,
    budget: rule?.budget,
    lines: [
      ...(en ? ["summary:", `  en: ${en}`, `  pt-BR: ${pt}`] : []),
      `returns: ${known.returns ?? "{ private: true }"}`,
      ...(rule ? ["rules:", `  - ${rule.text}`] : []),
    ],
  };
}
