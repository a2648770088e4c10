import { messageOf } from "../../fault.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { isJsonObject, type Json } from "../../json/value.ts";
import { builtInClasses } from "../../policy/compile/classes.ts";
import { childOf } from "../../policy/field.ts";
import { compileSchema, type Schema } from "../../policy/schema/schema.ts";
import { type DraftArgument, suggestArguments } from "./arguments.ts";
import { suggestClass, wordsOf } from "./class.ts";
import { type ProposedRule, proposedBudgets, proposeRule } from "./origins.ts";
import { type DraftTool, toolsIn } from "./tools.ts";

/** The class of a tool that the draft cannot place. It always asks. */
export const UNPLACED = "unplaced";

const COMMENT_LENGTH = 94;

export interface DraftOptions {
  /** The list's file, as the policy should name it. Without it, each schema is written inline. */
  schemas?: string | undefined;
}

export interface PolicyDraft {
  /** Commented YAML. */
  text: string;
  /** Only class `read` is allowed; every other asks. */
  tools: { name: string; class: string }[];
  /** One line for each tool whose schema could not be used. */
  warnings: string[];
}

/**
 * Drafts a policy for a tool list in OpenAI, Anthropic or MCP form, from names, descriptions and
 * schemas. It is for a person to check: a tool that lies about itself can pass for a read.
 * Throws a `PolicyError` if `list` is no tool list.
 *
 * @example const { text } = draftPolicy((await client.listTools()).tools);
 */
export function draftPolicy(list: unknown, options: DraftOptions = {}): PolicyDraft {
  const listed = toolsIn(JSON.parse(JSON.stringify(list) ?? "null"));
  const [prefix, ...others] = new Set(listed.map(({ name }) => wordsOf(name)[0]));
  const shared = listed.length > 2 && others.length === 0 ? prefix : undefined;
  const drafted = listed.map((tool) => draftTool(tool, shared, options.schemas === undefined));
  const used = new Set(drafted.map((tool) => tool.class));

  const lines = [
    "# A draft, guessed from the names, descriptions and schemas of the tools. Check every class.",
    "# Class read is allowed and all others ask. A tool that is not listed here is blocked.",
    "# After a change: askfirst policy check, then askfirst policy apply.",
    "version: 1",
    ...(options.schemas === undefined ? [] : [`schemas: ${scalar(options.schemas)}`]),
    ...classLines(used),
    ...proposedBudgets(drafted.flatMap((tool) => tool.proposed ?? [])),
    "",
    "tools:",
    drafted.map((tool) => tool.lines.map((line) => `  ${line}`).join("\n")).join("\n\n"),
  ];
  return {
    text: `${lines.join("\n")}\n`,
    tools: drafted.map((tool) => ({ name: tool.name, class: tool.class })),
    warnings: drafted.flatMap((tool) => tool.warning ?? []),
  };
}

function classLines(used: ReadonlySet<string>): string[] {
  const lines = Object.keys(builtInClasses)
    .filter((name) => name !== "read" && used.has(name))
    .flatMap((name) => [
      ...(name === "write-internal" ? ["  # These ask until you give the class a budget."] : []),
      `  ${name}: { approvers: ${name === "money" ? "finance" : "reviewer"} }`,
    ]);
  if (used.has(UNPLACED)) {
    lines.push(
      "  # Give each of these tools a real class, then remove this one.",
      `  ${UNPLACED}:`,
      "    approvers: reviewer",
      "    risk: { irreversibility: 2, blastRadius: 2, cost: 2 }",
    );
  }
  const heading =
    "# Who decides. An approver is a role: askfirst people add EMAIL --roles reviewer";
  return lines.length === 0 ? [] : ["", heading, "classes:", ...lines];
}

function draftTool(tool: DraftTool, prefix: string | undefined, inline: boolean) {
  const { name, description } = tool;
  const schema = usableSchema(tool.schema);
  const usable = typeof schema === "object" ? schema : undefined;
  const suggestion = suggestClass(tool, [...(usable?.names ?? [])], prefix);
  // Without its schema, nothing is known of what a read's arguments can make it do.
  const doubted = typeof schema === "string" && suggestion.class === "read";
  const toolClass = (doubted ? undefined : suggestion.class) ?? UNPLACED;
  const body = [`class: ${toolClass} # ${doubted ? "its schema is unusable" : suggestion.why}`];

  let proposed: ProposedRule | undefined;
  if (typeof schema === "string") {
    body.push(comment(`Checks only the names. The listed schema ${schema}`));
    body.push(`schema: ${flow(namesOnly(tool.schema))}`);
  } else if (schema) {
    const { args, target } = suggestArguments(name, schema);
    if (args.length > 0) body.push("args:", ...args.map((each) => `  ${argumentLine(each)}`));
    if (target && toolClass !== "read") body.push(`target: ${scalar(target)}`);
    proposed = proposeRule(toolClass, args, target);
    body.push(...(proposed?.lines ?? []));
    if (inline) body.push(`schema: ${flow(schema.json)}`);
  }
  const about = description?.trim() ? [comment(description)] : [];
  const lines = [...about, `${scalar(name)}:`, ...body.map((line) => `  ${line}`)];
  const warning =
    typeof schema === "string" ? escapeHidden(`The schema of ${quote(name)} ${schema}`) : undefined;
  return { name, class: toolClass, lines, warning, proposed };
}

/** The compiled schema, or why a policy would refuse it. */
function usableSchema(json: Json | undefined): Schema | string | undefined {
  if (json === undefined) return undefined;
  if (!isJsonObject(json)) return "is not an object.";
  try {
    const schema = compileSchema(json);
    const [keyword] = schema.misspelt.keys();
    return keyword === undefined ? schema : `has the unknown keyword "${keyword}".`;
  } catch (error) {
    return `fails: ${messageOf(error)}`;
  }
}

function namesOnly(json: Json | undefined): Json {
  const properties = childOf(json, "properties");
  const names = isJsonObject(properties) ? Object.keys(properties) : [];
  return { type: "object", properties: Object.fromEntries(names.map((name) => [name, {}])) };
}

function argumentLine(argument: DraftArgument): string {
  const { path, type, optional, secret, currencyFrom, minorUnits } = argument;
  const currency = currencyFrom ? `{ from: ${currencyFrom} }` : "USD";
  const settings = [
    type === "money" && `currency: ${currency}`,
    minorUnits && "unit: minor",
    secret && "secret: true",
    optional && "optional: true",
  ].filter(Boolean);
  const value = settings.length === 0 ? type : `{ type: ${type}, ${settings.join(", ")} }`;
  return `${scalar(path)}: ${value}${type === "money" ? " # check the currency and unit" : ""}`;
}

/** A list's author chooses these texts, so none of them may become YAML of its own. */
function scalar(text: string): string {
  const plain =
    /^(?:\.{1,2}\/)*[a-z_][\w./-]*$/i.test(text) && !/^(?:true|false|null)$/i.test(text);
  return plain ? text : flow(text);
}

function flow(value: Json): string {
  return escapeHidden(JSON.stringify(value));
}

function comment(text: string): string {
  const line = [...escapeHidden(text.trim().replace(/\s+/g, " "))];
  return `# ${line.slice(0, COMMENT_LENGTH).join("")}${line.length > COMMENT_LENGTH ? "…" : ""}`;
}
