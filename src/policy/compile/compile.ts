import { createHash } from "node:crypto";
import { messageOf } from "../../fault.ts";
import { canonical } from "../../json/canonical.ts";
import { isJsonObject, type Json, type JsonObject } from "../../json/value.ts";
import { checkSources, usesOrigins } from "../origins/returns.ts";
import { compileTools } from "../patterns/compile.ts";
import { fits } from "../patterns/pattern.ts";
import type { Policy } from "../policy.ts";
import { readAdministration } from "../read/administration.ts";
import { readAppeals } from "../read/appeals.ts";
import { Entry, tolerated } from "../read/entry.ts";
import { PolicyError, type Problem } from "../read/problem.ts";
import { readRetention } from "../read/retention.ts";
import { readToolList } from "../read/tool-list.ts";
import { secretFiles } from "../secret-files.ts";
import { compileBudget } from "./budget.ts";
import { compileClasses } from "./classes.ts";
import { compileTenant } from "./routing.ts";
import { compileUnlisted } from "./tool.ts";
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
  const listed = readToolList(root.get("schemas"));
  const keys = declared.map(([name]) => name);
  const covered = [...listed.keys()].filter((name) => keys.some((key) => fits(key, name)));
  const toolNames = [...new Set([...keys, ...covered])];
  const budgets = compileEach("budgets", compileBudget);
  const classes = compileClasses(root.get("classes"), budgets);
  const appeals = readAppeals(root.get("appeals"));
  const tenants = compileEach("tenants", (_, entry) =>
    compileTenant(entry, [...classes.keys()], toolNames, appeals),
  );
  const administration = readAdministration(root.get("administration"));
  const retention = readRetention(root.get("retention"));
  const shared = { classes, budgets, tenants, observe };
  for (const [name, entry] of declared) {
    // A tool of such a name could mask a change's arguments, or pass for one.
    if (fresh && name.startsWith("askfirst.")) {
      entry.failKey('Names that start with "askfirst." are the gate\'s own.', "Rename the tool.");
    }
  }
  const unlisted = compileUnlisted(root.get("unlisted"), shared);
  const tools = compileTools(root.get("tools"), declared, listed, { ...shared, unlisted });
  const secrets = root
    .get("secretFiles")
    .items()
    .flatMap((item) => item.text() ?? []);
  checkSources(root.get("tools"), tools);
  for (const problem of fresh ? [] : root.problems) {
    if (tolerated.has(problem)) problem.severity = "warning";
  }
  if (root.problems.some(({ severity }) => severity === "error")) {
    throw new PolicyError(eachOnce(root.problems));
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
    warnings: eachOnce(root.problems),
  };
}

/** A pattern's entry is read again for each tool that it covers. */
function eachOnce(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((each) => [JSON.stringify(each), each])).values()];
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
