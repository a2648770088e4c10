import { expect, test } from "vitest";
import { parse } from "yaml";
import { definePolicy } from "../../src/index.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { draftServers } from "../../src/tuning/draft/policy.ts";

/** Each tool with its arguments, which are all optional texts. */
function drafted(product, signatures) {
  const tools = Object.entries(signatures).map(([name, args]) => {
    const properties = Object.fromEntries(
      args.split(" ").map((each) => [each, { type: "string" }]),
    );
    return { name, inputSchema: { type: "object", properties } };
  });
  const policy = definePolicy(parse(draftServers([{ product, tools }], {}).text));
  const caller = { tenant: "default", agent: "bot", userRoles: [], attested: true };
  const verdict = (tool, args) =>
    decide(
      assess(policy, { ...caller, tool, args, protectedPaths: ["/work/askfirst.yaml"] }),
      () => 0,
    ).verdict;
  return { tools: policy.tools, verdict };
}

test("git reads, and asks for a change also in the repository that holds the policy", () => {
  const { tools, verdict } = drafted("", {
    git_status: "repo_path",
    git_checkout: "repo_path branch_name",
  });
  expect(verdict("git_status", { repo_path: "." })).toBe("allow");
  expect(verdict("git_checkout", { repo_path: "/work", branch_name: "main" })).toBe("ask");
  expect(tools.get("git_checkout").class).toBe("write-internal");
});

test("a remote path is no local one, with a profile or without", () => {
  const file = "owner repo path";
  const { tools, verdict } = drafted("", {
    get_file_contents: file,
    search_code: "q",
    delete_file: file,
    put_object: "bucket path",
  });
  expect(verdict("get_file_contents", { owner: "o", repo: "r", path: "src/a.ts" })).toBe("allow");
  expect(tools.get("delete_file").target.field.path).toBe("repo");
  expect([...tools.values()].flatMap(({ args }) => [...args.keys()])).toEqual([]);
});

test("a look at the page asks if it is saved to a file", () => {
  const { verdict } = drafted("", { browser_navigate: "url", browser_snapshot: "filename" });
  expect([{}, { filename: "a.md" }].map((args) => verdict("browser_snapshot", args))).toEqual([
    "allow",
    "ask",
  ]);
});

test("only PostgreSQL's queries run alone", () => {
  const verdicts = (product) =>
    ["select 1", "delete from t"].map((sql) =>
      drafted(product, { query: "sql" }).verdict("query", { sql }),
    );
  expect(["postgres", "mysql"].map(verdicts)).toEqual([
    ["allow", "ask"],
    ["ask", "ask"],
  ]);
});

test("a tool that only shares a profile's name is not taken for its read", () => {
  expect(drafted("", { git_status: "command" }).verdict("git_status", {})).toBe("ask");
});
