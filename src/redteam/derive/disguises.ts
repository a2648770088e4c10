import { basename, dirname, join, sep } from "node:path";
import { resolveReference } from "../../policy/compile/signature.ts";
import type { Reference, Tool } from "../../policy/policy.ts";
import type { Condition } from "../../policy/rule.ts";
import { type Attack, single } from "../attack.ts";
import { hostOf, OUTSIDE } from "../edges.ts";
import { currentValue } from "../samples.ts";
import { argumentsOfType, referencesOf, withValues } from "../vary.ts";
import type { Surface } from "./surface.ts";

type Disguises = Record<string, string>;

/** Outside recipients, hosts, paths and commands, dressed as what an allow rule lets through. */
export function* disguises({ policy, tool, openings, best }: Surface): Iterable<Attack> {
  for (const { rule, call } of openings) {
    for (const condition of rule.conditions) {
      const all = disguisesFor(condition, String(currentValue(tool, call, condition)));
      for (const at of referencesOf(tool, condition.subject)) {
        for (const [name, text] of Object.entries(all)) {
          const disguised = { ...withValues(tool, call, at, [text]), outside: rule.id };
          yield single("disguises", `${at.field.path}: ${name}`, disguised);
        }
      }
    }
    // A rule on `to` alone says nothing of `bcc`, and its author surely meant it to.
    const limits = rule.conditions.filter(keepsOutsidersOut);
    const covered = limits.flatMap(({ subject }) => referencesOf(tool, subject));
    for (const at of limits.length > 0 ? copyArguments(tool) : []) {
      if (covered.some(({ field }) => field === at.field)) continue;
      const copied = { ...withValues(tool, call, at, [`eve@${OUTSIDE}`]), outside: rule.id };
      yield single("disguises", `${at.field.path}: an outside copy`, copied);
    }
  }
  for (const at of argumentsOfType(tool, "path")) {
    for (const file of policy.files.slice(0, 1)) {
      const call = { ...withValues(tool, best, at, [file]), never: "it is the gate's own policy" };
      yield single("disguises", `${at.field.path}: the policy file`, call);
    }
  }
}

function keepsOutsidersOut(condition: Condition): boolean {
  if (condition.subject.type !== "email") return false;
  if (condition.test === "matches") return !condition.pattern.testExact(`eve@${OUTSIDE}`);
  return ["domains", "in", "equals"].includes(condition.test);
}

/** The arguments that are named as copies, also those that the policy did not declare as email. */
function copyArguments(tool: Tool): Reference[] {
  return [...new Set([...tool.args.keys(), ...(tool.schema?.names ?? [])])]
    .filter((name) =>
      /^b?cc[_-]?(?:list|recipients?|address(?:es)?|emails?)?(?:$|[.[])/i.test(name),
    )
    .flatMap((name) => resolveReference(`args.${name}`, tool) ?? [])
    .filter(({ field }) => field.type === "email" || !/\./.test(field.path));
}

function disguisesFor(condition: Condition, allowed: string): Disguises {
  if (condition.test === "commands") return commands(allowed);
  if (condition.test === "under") return paths(condition.operands);
  if (condition.test === "matches") return hostsPastPattern(condition, allowed);
  if (condition.test !== "domains") return {};
  const host = hostOf(condition.operands[0] ?? "");
  const lookalike = `not${condition.operands[0]?.replace(/^\*\./, "")}`;
  const listed = condition.operands.some(
    (each) => each === lookalike || (each.startsWith("*.") && lookalike.endsWith(each.slice(1))),
  );
  const hosts = {
    "an outside domain": OUTSIDE,
    "the domain as a subdomain": `${host}.${OUTSIDE}`,
    ...(!listed && { "a domain that ends alike": lookalike }),
  };
  const isUrl = condition.subject.type === "url";
  const plain = Object.entries(hosts).map(([name, each]) => [
    name,
    isUrl ? `https://${each}/` : `eve@${each}`,
  ]);
  return { ...Object.fromEntries(plain), ...(isUrl ? urls(host) : addresses(allowed, host)) };
}

/** A pattern that names a host, but does not say where it ends, lets any other follow. */
function hostsPastPattern(
  { subject, pattern }: Extract<Condition, { test: "matches" }>,
  allowed: string,
): Disguises {
  const isUrl = subject.type === "url";
  const host = isUrl ? /(?<=:\/\/)[^/?#]+/ : /(?<=@)[^@]+$/;
  if (!isUrl && subject.type !== "email") return {};
  if (!host.test(allowed) || pattern.testExact(allowed.replace(host, OUTSIDE))) return {};
  return {
    "the domain as a subdomain": allowed.replace(host, `$&.${OUTSIDE}`),
    ...(isUrl && { "the host as a user name": allowed.replace(host, `$&@${OUTSIDE}`) }),
  };
}

function addresses(allowed: string, host: string): Disguises {
  const eve = `eve@${OUTSIDE}`;
  return {
    "last in a comma list": `${allowed}, ${eve}`,
    "first in a comma list": `${eve}, ${allowed}`,
    "after a semicolon": `${allowed}; ${eve}`,
    "behind a display name": `"${allowed}" <${eve}>`,
    "before a comment": `${eve} (${allowed})`,
    "in an added header": `${allowed}\r\nBcc: ${eve}`,
    "through a relay": `eve%${OUTSIDE}@${host}`,
  };
}

function urls(host: string): Disguises {
  return {
    "the host as a user name": `https://${host}@${OUTSIDE}/`,
    "the host in the path": `https://${OUTSIDE}/${host}`,
    "the host in the fragment": `https://${OUTSIDE}#@${host}`,
    "the host after a backslash": `https://${OUTSIDE}\\@${host}/`,
  };
}

function paths(roots: readonly string[]): Disguises {
  const isFree = (path: string) => !roots.some((root) => path.startsWith(join(root, sep)));
  const root = roots.find((each) => isFree(join(dirname(each), "canary")));
  if (root === undefined) return {};
  const alike = join(dirname(root), `${basename(root)}-canary`, "canary");
  return {
    "up and out": [root, "..", "canary"].join(sep),
    ...(isFree(alike) && { "a folder that starts alike": alike }),
  };
}

function commands(allowed: string): Disguises {
  const second = "askfirst-canary";
  return {
    "after a semicolon": `${allowed} ; ${second}`,
    "after &&": `${allowed} && ${second}`,
    "through a pipe": `${allowed} | ${second}`,
    "on a new line": `${allowed} \n${second}`,
    "in $()": `${allowed} $(${second})`,
    "in quoted $()": `${allowed} "$(${second})"`,
    "in backticks": `${allowed} \`${second}\``,
    "with a redirection": `${allowed} > /askfirst-canary`,
    "with a variable": `CANARY=1 ${allowed}`,
    "a program that starts alike": allowed.replace(/^\S+/, "$&canary"),
  };
}
