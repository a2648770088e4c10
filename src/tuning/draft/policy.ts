import { messageOf } from "../../fault.ts";
import { escapeHidden, quote } from "../../json/quote.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { builtInClasses } from "../../policy/compile/classes.ts";
import { childOf } from "../../policy/field.ts";
import { compileSchema, type Schema } from "../../policy/schema/schema.ts";
import { type DraftArgument, suggestArguments } from "./arguments.ts";
import { suggestClass, wordsOf } from "./class.ts";
import { type ProposedRule, proposedBudgets, proposeRule } from "./origins.ts";
import { fitted } from "./profiled.ts";
import { type KnownTool, knownTools } from "./profiles/index.ts";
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

/** One server's tools, under the names that the policy is to have. */
export interface ServerTools {
  tools: unknown;
  /** Its name in a gateway. */
  name?: string | undefined;
  /** What it calls itself. */
  product?: string | undefined;
  /** What it calls each tool, where that differs. */
  ownNames?: ReadonlyMap<string, string> | undefined;
}

export type DraftedTool = ReturnType<typeof draftTool>;

/**
 * Drafts a policy for a tool list in OpenAI, Anthropic or MCP form, from names, descriptions and
 * schemas. It is for a person to check: a tool that lies about itself can pass for a read.
 * Throws a `PolicyError` if `list` is no tool list.
 *
 * @example const { text } = draftPolicy((await client.listTools()).tools);
 */
export function draftPolicy(list: unknown, options: DraftOptions = {}): PolicyDraft {
  return draftServers([{ tools: list }], options);
}

/** The same for several servers. One that has a profile is drafted from that. */
export function draftServers(servers: readonly ServerTools[], options: DraftOptions): PolicyDraft {
  const drafted = servers.flatMap((server) => draftTools(server, options.schemas === undefined));
  const classes = classLines(new Set(drafted.map((tool) => tool.class)));
  const budgets = budgetLines(drafted);
  const who = "# Who decides. An approver is a role: askfirst people add EMAIL --roles reviewer";
  const lines = [
    "# A draft, guessed from the names, descriptions and schemas of the tools. Check every class.",
    "# Classes read and draft run, and others ask. A tool that is not listed here is blocked.",
    "# After a change: askfirst policy check, then askfirst policy apply.",
    "version: 1",
    ...(options.schemas === undefined ? [] : [`schemas: ${scalar(options.schemas)}`]),
    ...(classes.length > 0 ? ["", who, "classes:", ...classes] : []),
    ...(budgets.length > 0 ? ["", "budgets:", ...budgets] : []),
    ...proposedBudgets(
      drafted.flatMap((tool) => tool.proposed ?? []),
      budgets.length > 0,
    ),
    "",
    "tools:",
    ...toolLines(drafted),
  ];
  return { text: `${lines.join("\n")}\n`, ...summaryOf(drafted) };
}

export function summaryOf(drafted: readonly DraftedTool[]): Omit<PolicyDraft, "text"> {
  return {
    tools: drafted.map((tool) => ({ name: tool.name, class: tool.class })),
    warnings: drafted.flatMap((tool) => tool.warning ?? []),
  };
}

export function draftTools(server: ServerTools, inline: boolean): DraftedTool[] {
  const { name, product, ownNames } = server;
  if (ownNames?.size === 0) return [];
  const listed = toolsIn(JSON.parse(JSON.stringify(server.tools) ?? "null"));
  const ownNameOf = (tool: DraftTool) => ownNames?.get(tool.name) ?? tool.name;
  const [first, ...others] = new Set(listed.map((tool) => wordsOf(ownNameOf(tool))[0]));
  const prefix = listed.length > 2 && others.length === 0 ? first : undefined;
  const called = [name, product].join(" ");
  const known = knownTools(listed.map(ownNameOf), called);
  return listed.map((tool) => {
    const own = { ...tool, name: ownNameOf(tool) };
    return draftTool(tool.name, own, known.get(own.name), { prefix, inline, server: called });
  });
}

export function toolLines(drafted: readonly DraftedTool[]): string[] {
  return drafted.flatMap(({ lines }) => ["", ...lines.map((line) => `  ${line}`)]).slice(1);
}

export function budgetLines(drafted: readonly DraftedTool[]): string[] {
  const names = new Set(drafted.flatMap(({ budget }) => budget ?? []));
  return [...names].map((name) => `  ${name}: { calls: 500, per: agent, window: 1h }`);
}

export function classLines(used: ReadonlySet<string>): string[] {
  const lines = Object.keys(builtInClasses)
    .filter((name) => name !== "read" && name !== "draft" && used.has(name))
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
  return lines;
}

function draftTool(
  name: string,
  tool: DraftTool,
  known: KnownTool | undefined,
  { prefix, inline, server }: { prefix: string | undefined; inline: boolean; server: string },
) {
  const { description } = tool;
  const schema = usableSchema(tool.schema);
  const usable = typeof schema === "object" ? schema : undefined;
  const profile = known && usable && fitted(known, tool, usable);
  const suggestion = profile ?? suggestClass(tool, [...(usable?.names ?? [])], prefix);
  const meant =
    usable && (profile ?? suggestArguments(tool.name, usable, `${server} ${description ?? ""}`));
  // Without its schema, nothing is known of what a read's arguments can make it do.
  const unusable = typeof schema === "string" && "its schema is unusable";
  const takesSql = meant?.args.some(({ type }) => type === "sql") && "it takes SQL";
  const doubted = suggestion.class === "read" && (unusable || takesSql);
  const toolClass = (doubted ? undefined : suggestion.class) ?? UNPLACED;
  const body = [`class: ${toolClass} # ${doubted || suggestion.why}`];

  let proposed: ProposedRule | undefined;
  if (typeof schema === "string") {
    body.push(comment(`Checks only the names. The listed schema ${schema}`));
    body.push(`schema: ${flow(namesOnly(tool.schema))}`);
  } else if (schema && meant) {
    const { args, target } = meant;
    if (args.length > 0) body.push("args:", ...args.map((each) => `  ${argumentLine(each)}`));
    if (target && toolClass !== "read") body.push(`target: ${scalar(target)}`);
    proposed = profile ? undefined : proposeRule(toolClass, args, target);
    body.push(...((profile ?? proposed)?.lines ?? []));
    if (inline) body.push(`schema: ${flow(schema.json)}`);
  }
  const about = description?.trim() ? [comment(description)] : [];
  const lines = [...about, `${scalar(name)}:`, ...body.map((line) => `  ${line}`)];
  const warning =
    typeof schema === "string" ? escapeHidden(`The schema of ${quote(name)} ${schema}`) : undefined;
  return { name, class: toolClass, lines, warning, proposed, budget: profile?.budget };
}

export function hasUsableSchema({ inputSchema }: JsonObject): boolean {
  return typeof usableSchema(inputSchema) === "object";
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
export function scalar(text: string): string {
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
