import { resolveReference } from "../../policy/compile/signature.ts";
import { type Field, pathText } from "../../policy/field.ts";
import type { Tool } from "../../policy/policy.ts";
import { leavesAt, nodeAt } from "../../policy/schema/walk.ts";
import { wordsOf } from "../draft/class.ts";

// No list could name every way to say "payee". So these name what is harmless to leave free, and
// any other argument is taken to say where a call goes.

const set = (words: string) => new Set(words.split(/\s+/));

const contents = set(`body text content contents message subject title description summary note
  notes memo comment reason explanation justification caption html markdown date time timestamp
  deadline at assunto mensagem texto titulo descricao motivo nota corpo`);
const measures = set(`count quantity qty total size length limit percent percentage rate ratio
  replicas priority score duration timeout seconds minutes hours days weeks months quantidade`);
/** Entries of one's own systems: an internal write to another one reaches nobody new. */
const records = set("ticket issue order task record row item case document");
const directions = set("to from cc bcc recipient payee destination target forward reply");

/** Where anyone can have an address or a page, so that the domain says nothing of who gets it. */
const openDomains =
  /(?:^|\.)(?:(?:gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|mac|proton|protonmail|pm|gmx|mail|yandex|zoho|fastmail|tutanota|tuta|qq|163|126|naver|uol|bol|terra|ig)\.(?:com|net|me|ru|de|fr|it|es|co|ch)(?:\.[a-z]{2})?|web\.de|(?:github|githubusercontent|gitlab|google|googleapis|amazonaws|slack|discord|discordapp|dropbox|pastebin|zapier|office|npmjs)\.com|(?:bitbucket|telegram)\.org|webhook\.site|bit\.ly|t\.co)$/;

export function isOpenDomain(domain: unknown): boolean {
  return openDomains.test(String(domain));
}

export function movesMoney(tool: Tool): boolean {
  return tool.class === "money" || tool.amount.length > 0;
}

/** The declared arguments, and then those that only the schema names. */
export function argumentsOf(tool: Tool): Field[] {
  const { schema, args } = tool;
  const leaves = schema ? [...schema.names].flatMap((name) => leavesAt(schema.json, [name])) : [];
  const inferred = leaves
    .map(pathText)
    .filter((path) => !args.has(path) && !args.has(`${path}[]`))
    .flatMap((path) => resolveReference(`args.${path}`, tool)?.field ?? []);
  const isOpenedUp = ({ type, path }: Field) =>
    type === "object" && leaves.some((leaf) => pathText(leaf).startsWith(`${path}.`));
  return [...[...args.values()].filter((field) => !isOpenedUp(field)), ...inferred];
}

/** What may hold a destination that no rule could test, because nothing says what is in it. */
export function unknownPartOf(tool: Tool): string | undefined {
  const { schema, argumentNames } = tool;
  if (!schema && !argumentNames) return "its arguments";
  const fields = argumentsOf(tool);
  const nested = fields.find(
    ({ steps }) => !schema?.names.has(String(steps[0])) && steps.slice(1).some(Boolean),
  );
  const unnamed = [...(schema?.names ?? [])]
    .flatMap((name) => leavesAt(schema?.json ?? {}, [name]))
    .find((steps) => steps.some((step) => step !== null && /[.[\]]/.test(step)));
  const steps = nested?.steps ?? unnamed;
  return steps && `the parts of args.${steps[0]}`;
}

/** Whether the argument may say who gets something, or what a call acts on. */
export function mayBeDestination(field: Field, tool: Tool): boolean {
  if (field.type === "boolean") return false;
  const words = wordsOf(field.path);
  const last = words.at(-1) ?? "";
  if (words.some((word) => directions.has(word)) && last !== "date") return true;
  const noun = /^(?:ids?|number|key)$/.test(last) ? (words.at(-2) ?? "") : last;
  if (tool.class === "write-internal" && !movesMoney(tool) && records.has(noun)) return false;
  if (field.path === tool.target?.field.path || field.type === "object") return true;
  if (field.type === "number") return !measures.has(last);
  const node = tool.schema && nodeAt(tool.schema.json, field.steps);
  return !(contents.has(last) && field.type === "string") && !/^date/.test(String(node?.format));
}
