import { createHash } from "node:crypto";
import { messageOf } from "../../fault.ts";
import { canonical } from "../../json/canonical.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { checkSources, usesOrigins } from "../origins/returns.ts";
import type { Policy, Tool } from "../policy.ts";
import { readAdministration } from "../read/administration.ts";
import { readAppeals } from "../read/appeals.ts";
import { Entry, tolerated } from "../read/entry.ts";
import { PolicyError } from "../read/problem.ts";
import { readRetention } from "../read/retention.ts";
import { readToolList } from "../read/tool-list.ts";
import { secretFiles } from "../secret-files.ts";
import { compileBudget } from "./budget.ts";
import { compileClasses } from "./classes.ts";
import { compileTenant } from "./routing.ts";
import { compileTool, compileUnlisted } from "./tool.ts";
import { warnOfLikelyMistakes } from "./warnings.ts";

/**
 * Checks a self-contained policy document. Throws a `PolicyError` that lists every mistake. One that
 * is not `fresh` from its author may have been stored, and must still open.
 */
export function compilePolicy(written: unknown, { fresh = false } = {}): Policy {
  const { document, text } = copyDocument(written);
  const root = new Entry(document);
  const spelt = root.only([
    "version",
    "observe",
    "schemas",
    "classes",
    "tenants",
    "budgets",
    "retention",
    "appeals",
    "administration",
    "secretFiles",
    "unlisted",
    "tools",
  ]);
  if (spelt && !root.get("version").given) {
    root.fail("The policy has no version.", 'Start it with "version: 1".');
  } else if ((root.get("version").number() ?? 1) !== 1) {
    root.get("version").fail("This release reads only version 1.", "Write 1, or upgrade askfirst.");
  }
  const observe = root.get("observe").boolean() ?? false;
  if (spelt && !observe && !root.get("tools").given) {
    root.fail("The policy has no tools.", 'Add "tools:", with a class for each.');
  }

  const compileEach = <T>(key: string, compile: (name: string, entry: Entry) => T) =>
    new Map(
      root
        .get(key)
        .entries()
        .map(([name, entry]) => [name, compile(name, entry)]),
    );
  const declared = root.get("tools").entries();
  const toolNames = declared.map(([name]) => name);
  const listed = readToolList(root.get("schemas"));
  const budgets = compileEach("budgets", compileBudget);
  const classes = compileClasses(root.get("classes"), budgets);
  const appeals = readAppeals(root.get("appeals"));
  const tenants = compileEach("tenants", (_, entry) =>
    compileTenant(entry, [...classes.keys()], toolNames, appeals),
  );
  const administration = readAdministration(root.get("administration"));
  const retention = readRetention(root.get("retention"));
  const shared = { classes, budgets, tenants, observe };
  const tools = new Map<string, Tool>();
  for (const [name, entry] of declared) {
    // A tool of such a name could mask a change's arguments, or pass for one.
    if (fresh && name.startsWith("askfirst.")) {
      entry.failKey('Names that start with "askfirst." are the gate\'s own.', "Rename the tool.");
    }
    const tool = compileTool(name, entry, listed.get(name), shared);
    if (tool) tools.set(name, tool);
  }
  const unlisted = compileUnlisted(root.get("unlisted"), shared);
  const secrets = root
    .get("secretFiles")
    .items()
    .flatMap((item) => item.text() ?? []);
  checkSources(root.get("tools"), tools);
  for (const problem of fresh ? [] : root.problems) {
    if (tolerated.has(problem)) problem.severity = "warning";
  }
  if (root.problems.some(({ severity }) => severity === "error")) {
    throw new PolicyError(root.problems);
  }

  warnOfLikelyMistakes(root, { tools, budgets, observe }, listed);
  const hash = createHash("sha256").update(text).digest("hex");
  return {
    hash,
    document,
    files: [],
    tools,
    budgets,
    classes,
    tenants,
    retention,
    appeals,
    administration,
    secretFiles: secrets,
    isSecret: secretFiles(secrets),
    unlisted,
    observe,
    usesOrigins: declared.some(([name, entry]) => usesOrigins(entry, tools.get(name))),
    warnings: root.problems,
  };
}

/** A JSON copy with its canonical text. Later changes to the original cannot reach the policy. */
export function copyDocument(written: unknown): { document: JsonObject; text: string } {
  let message = "A policy is a map with a version and tools.";
  try {
    const document: Json = JSON.parse(JSON.stringify(written, keepMissingOperands) ?? "null");
    if (isJsonObject(document)) return { document, text: canonical(document) };
  } catch (error) {
    message = `The policy is not plain data: ${messageOf(error).split("\n")[0]}.`;
  }
  const fix = 'Start with "version: 1" and "tools:".';
  throw new PolicyError([{ severity: "error", path: [], message, fix }]);
}

/** JSON drops `max: undefined` or `if: undefined`, which would widen a rule. As null it is reported. */
function keepMissingOperands(key: string, value: unknown): unknown {
  if (key !== "if") return value;
  if (!isJsonObject(value)) return value ?? null;
  return JSON.parse(JSON.stringify(value, (_, operand) => operand ?? null));
}
