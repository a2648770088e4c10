import { unescape as decoded } from "node:querystring";
import type { Value } from "../argument-types/type.ts";
import { matchRule } from "../decide/match.ts";
import type { TypedCall } from "../decide/read-call.ts";
import { childOf } from "../field.ts";
import { namesOfType, type Policy, type Tool } from "../policy.ts";
import type { Condition, Rule } from "../rule.ts";
import { isListing } from "../rule-tests/identity.ts";
import { isOfSameServer, readToolsOf } from "./tool.ts";

/** These mean the same whichever tool is called. */
const OF_CALLER = ["run.untrusted", "run.private", "user.roles", "agent", "tenant"];

/** What a read tool's entry means for a resource. */
export interface Limit {
  tool: Tool;
  /** Absent if the whole tool is limited. */
  rule?: Rule | undefined;
  /** The tool would certainly meet this limit on the file or the record that the resource names. */
  certain: boolean;
}

/**
 * The limits on read tools that a resource might be a way round. A rule on paths holds for a file
 * whichever server offers it. Any other limit leaves the resources of its own server in doubt.
 */
export function limitsOn(policy: Policy, read: TypedCall): Limit[] {
  const pathsIn = (name: string) =>
    [...read.values]
      .flatMap(([field, values]) => (field.steps[0] === name ? values : []))
      .filter(({ kind }) => kind === "path" || kind === "unreadable");
  const [file, possible] = [pathsIn("path"), pathsIn("possiblePaths")];
  const ofReadTools = readToolsOf(policy).flatMap((tool) => {
    const takesFile = file.length > 0 && namesOfType(tool, "path").length > 0;
    const isOwn = isOfSameServer(tool, read.tool.name) && !isUnrelated(tool, read);
    const call = asCallOf(tool, read, [...file, ...possible]);
    const limits: Limit[] = [];
    let isAllowed = tool.score === 0;
    for (const rule of tool.rules) {
      const onPaths = rule.conditions.filter((condition) => isOnPath(condition, tool));
      const onCaller = rule.conditions.filter(({ subject }) => OF_CALLER.includes(subject.kind));
      const holds = (conditions: Condition[]) =>
        matchRule({ ...rule, conditions, cel: undefined }, call) !== "no";
      const known = takesFile ? [...onPaths, ...onCaller] : onCaller;
      if (!holds(known)) continue;
      const certain = !rule.cel && known.length === rule.conditions.length;
      if (rule.verdict === "allow") isAllowed ||= certain && rule.budgets.length === 0;
      else if (isOwn && isNamedBy(rule, tool, read)) limits.push({ tool, rule, certain: true });
      else if (isOwn) limits.push({ tool, rule, certain: certain && takesFile });
      else if (onPaths.length > 0 && file.length + possible.length > 0 && holds(onPaths)) {
        limits.push({ tool, rule, certain });
      }
    }
    if (isOwn && (tool.decision || !isAllowed)) limits.push({ tool, certain: false });
    return limits;
  });
  return [...ofReadTools, ...tableLimitsOn(policy, read)];
}

/** A database's server may offer a table as a resource, which a rule on reading that table limits. */
function tableLimitsOn({ tools }: Policy, read: TypedCall): Limit[] {
  const parts = uriOf(read)
    .toLowerCase()
    .split(/[:/?#&=.]+/);
  const isInUri = (table: string) =>
    parts.includes(table.replace(/\.\*$/, "").replace(/^.*\./, "").toLowerCase());
  const fits = (condition: Condition) =>
    condition.test === "tables"
      ? condition.operands.some(isInUri)
      : condition.test === "statement" && condition.operands.includes("read");
  return [...tools.values()]
    .filter((tool) => isOfSameServer(tool, read.tool.name))
    .flatMap((tool) =>
      tool.rules
        .filter(({ verdict, cel }) => verdict !== "allow" && !cel)
        .filter(({ conditions }) => conditions.length > 0 && conditions.every(fits))
        .map((rule) => ({ tool, rule, certain: true })),
    );
}

/** A tool such as `get_env`, of another class and with no argument, gives the one thing that it names. */
function isUnrelated(tool: Tool, read: TypedCall): boolean {
  if (tool.class === "read" || tool.schema?.names.size !== 0) return false;
  const nouns = nounsOf(tool);
  return nouns.length > 0 && !nouns.some((noun) => uriOf(read).toLowerCase().includes(noun));
}

/** A rule of `get_customer` on the id 7 is about `crm://customers/7`, and not `crm://orders/7`. */
function isNamedBy({ conditions, cel }: Rule, tool: Tool, read: TypedCall): boolean {
  const parts = uriOf(read).split(/[:/?#&=]+/);
  const isInUri = (condition: Condition) =>
    isListing(condition) &&
    condition.subject.origin === "call" &&
    condition.operands.some((operand) => parts.includes(String(operand)));
  const onCall = conditions.filter(({ subject }) => !OF_CALLER.includes(subject.kind));
  const isAbout = nounsOf(tool).some((noun) =>
    parts.some((part) => part.toLowerCase().replace(/s$/, "") === noun),
  );
  return !cel && isAbout && onCall.length > 0 && onCall.every(isInUri);
}

/** The words of a tool's name after its verb, in the singular. */
function nounsOf({ name }: Tool): string[] {
  const [, ...nouns] = name.replace(/^.*__/, "").split(/[^a-zA-Z\d]+|(?<=[a-z])(?=[A-Z])/);
  return nouns.map((noun) => noun.toLowerCase().replace(/s$/, ""));
}

const uriOf = ({ call }: TypedCall) => decoded(String(childOf(call.args, "uri")));

function isOnPath({ subject }: Condition, { target }: Tool): boolean {
  const reference = subject.kind === "field" ? subject.reference : undefined;
  const { source, field } = (subject.kind === "target" ? target : reference) ?? {};
  return source === "args" && field?.type === "path";
}

/** The call of `tool` that names the resource's file in each of its path arguments. */
function asCallOf(tool: Tool, read: TypedCall, paths: readonly Value[]): TypedCall {
  const fields = [...tool.args.values()].filter(({ type }) => type === "path");
  return { ...read, tool, values: new Map(fields.map((field) => [field, paths])), target: paths };
}
