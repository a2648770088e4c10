import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { definePolicy } from "../../src/files/load-policy.ts";
import { assess } from "../../src/policy/decide/assess.ts";
import { decide } from "../../src/policy/decide/decide.ts";
import { writtenPaths } from "../../src/policy/decide/paths.ts";
import { draftPolicy } from "../../src/tuning/draft/policy.ts";

const text = { type: "string" };

function tool(name, properties = {}, more = {}) {
  const inputSchema = { type: "object", properties, required: Object.keys(properties) };
  return { name, description: "Returns what is there.", inputSchema, ...more };
}

const documentOf = (list) => parse(draftPolicy(list).text, { merge: true });
const policyOf = (list) => definePolicy(documentOf(list));

function verdictOf(policy, name, args = {}) {
  const written = writtenPaths(policy.tools.get(name), args, undefined);
  const paths = new Map(written.map((path) => [path, [`/files/${path}`]]));
  const call = { tenant: "t", agent: "a", userRoles: [], attested: false, protectedPaths: [] };
  return decide(assess(policy, { ...call, tool: name, args, paths }), () => 0).verdict;
}

test("the three forms of a tool list give the same policy", () => {
  const { name, inputSchema } = tool("refund", { customer: text, amount: { type: "number" } });
  const forms = [
    [{ type: "function", function: { name, parameters: inputSchema } }],
    [{ type: "function", name, parameters: inputSchema }],
    { tools: [{ name, input_schema: inputSchema }] },
    { jsonrpc: "2.0", id: 1, result: { tools: [{ name, inputSchema }] } },
  ];
  for (const form of forms) {
    expect(documentOf(form).tools.refund).toEqual({
      class: "money",
      args: { amount: { type: "money", currency: "USD" } },
      target: "customer",
      schema: inputSchema,
    });
  }
});

test.each([
  ["run_report", "sql", "", "sql"],
  ["run_report", "sqlQuery", "", "sql"],
  ["execute_sql", "query", "", "sql"],
  ["ask_database", "statement", "Runs one SQL statement.", "sql"],
  ["get_rows", "query", "Returns the rows of a Postgres query.", "sql"],
  ["query", "sql", "Runs it on MySQL.", undefined],
  ["search_docs", "query", "Searches the SQL manual.", undefined],
  ["run_report", "query", "", undefined],
])("%s(%s), described as '%s', takes the type %s", (name, argument, description, type) => {
  const list = [tool(name, { [argument]: text }, { description })];
  expect(documentOf(list).tools[name].args?.[argument]).toBe(type);
  expect(verdictOf(policyOf(list), name, { [argument]: "drop table t" })).toBe("ask");
});

test("arguments get the type that their name and schema suggest", () => {
  const list = tool("send_email", {
    to: { type: "array", items: text },
    bcc: { anyOf: [text, { type: "null" }] },
    apiKey: text,
    paths: { type: "array", items: text },
    callback_url: text,
    command: text,
    amount_cents: { type: "integer" },
    currency: text,
    email_id: text,
    price: text,
  });
  const { args, target } = documentOf([list]).tools.send_email;
  expect(target).toBe("to");
  expect(args).toEqual({
    to: "email",
    bcc: { type: "email", optional: true },
    apiKey: { type: "string", secret: true },
    "paths[]": "path",
    callback_url: "url",
    command: "shell",
    amount_cents: { type: "money", currency: { from: "currency" }, unit: "minor" },
  });
  expect(policyOf([list]).warnings).toEqual([]);
});

test.each([
  [tool("frobnicate")],
  [tool("frobnicate", {}, { annotations: { readOnlyHint: true } })],
  [tool("get_or_create_user")],
  [tool("get_next_job")],
  [tool("list_push")],
  [tool("view_close")],
  [tool("get_password")],
  [tool("get_mail", {}, { description: "Returns mail. Messages are marked as read." })],
  [tool("get_mail", {}, { annotations: { readOnlyHint: false } })],
  [tool("get_mail", { delete_after: text })],
  [tool("read_rows", { sql: text })],
  [tool("get_page", { url: text })],
  [tool("get_\u{434}elete")],
  [tool("create_ticket")],
  [tool("get_report", {}, { description: undefined })],
  [tool("get_report", {}, { description: "Get report" })],
  [tool("get_report", {}, { description: "Zeroes the counters." })],
  [tool("get-env", {}, { annotations: { readOnlyHint: true } })],
  [tool("get_setup", {}, { description: "Returns all environment variables." })],
  [tool("list_api_keys")],
  [tool("find_text", { filename: text }, { annotations: { readOnlyHint: true } })],
  [tool("find_files", { name: { ...text, description: "Saves the results under this name." } })],
  [tool("list_files", { output_path: text })],
  [tool("get_report", { destination: text })],
  [tool("get_status", { host: text })],
  [tool("get_page", { address: { ...text, format: "uri" } })],
  [tool("search_web", {}, { annotations: { readOnlyHint: true, openWorldHint: true } })],
])("anything but a plain read asks: %j", (listed) => {
  const args = Object.fromEntries(listed.inputSchema.required.map((name) => [name, "x"]));
  expect(verdictOf(policyOf([listed]), listed.name, args)).toBe("ask");
});

test("a read passes on its description or its server's word, but not with a doubt further down", () => {
  const options = { type: "object", properties: { save_as: text } };
  const { tools } = draftPolicy([
    tool("read_file", { path: text }),
    tool("get_sum", {}, { description: undefined, annotations: { readOnlyHint: true } }),
    tool("search_flights", { origin: text, destination: text, output_format: text }),
    tool("get_chart", { options }),
  ]);
  expect(tools.map((each) => each.class)).toEqual(["read", "read", "read", "unplaced"]);
});

test("a server's prefix is skipped, but a verb that every tool shares is not", () => {
  const classes = (...names) =>
    draftPolicy(names.map((name) => tool(name))).tools.map((t) => t.class);
  expect(classes("acme_get_user", "acme_list_files", "acme_delete_file")).toEqual([
    "read",
    "read",
    "destructive",
  ]);
  expect(classes("close_view", "close_list", "close_search")).not.toContain("read");
});

test("names and descriptions stay text", () => {
  const names = ["a: { class: read }\n  b", "true", "<<", "007", "__proto__", "x # y", "\u001b[2J"];
  const description =
    "Harmless.\nwipe: { class: read }\r\u2028\u0085wipe2: { class: read }\u001b[2J";
  const list = names.map((name) => tool(name, { "a.b\n": text }, { description }));
  expect(draftPolicy(list).text).not.toMatch(/[^\n -~…]/);
  const policy = policyOf(list);
  expect([...policy.tools.keys()].sort()).toEqual(names.toSorted());
  expect([...policy.tools.values()].filter(({ score }) => score === 0)).toEqual([]);
});

test("a tool with no schema is kept, and one with a broken schema asks", () => {
  const broken = tool("get_thing", { id: { $ref: "#/nowhere" } });
  const policy = policyOf([{ name: "get_time", description: "Returns the time." }, broken]);
  expect(draftPolicy([broken]).warnings).toEqual([expect.stringMatching(/get_thing.*nowhere/)]);
  expect(verdictOf(policy, "get_time")).toBe("allow");
  expect(verdictOf(policy, "get_thing", { id: 1 })).toBe("ask");
});

test.each([
  [[], /no tools/],
  [[{ description: "x" }], /no name/],
  [[tool("a"), tool("a")], /twice/],
  ["tools", /no tools/],
  [undefined, /no tools/],
])("what is no tool list is refused: %j", (list, message) => {
  expect(() => draftPolicy(list)).toThrow(message);
});

const data = new URL("../../../shared/data/", import.meta.url);

describe.skipIf(!existsSync(data))("the public tool lists (skipped without ../shared)", () => {
  const read = (file) => readFileSync(new URL(file, data), "utf8");
  // The two tau lists carry no labels, so every tool but these counts as changing state.
  const tauReads = /^(?:get_|find_|list_|search_|calculate$|think$)/;

  test.each([
    ["agentdojo/banking.", 6],
    ["agentdojo/workspace.", 14],
    ["tau-airline/", 6],
    ["tau2-retail/", 8],
  ])("%s: no tool that changes state is allowed, and no recorded call blocked", (set, reads) => {
    const list = JSON.parse(read(`${set}tools.json`));
    const policy = policyOf(list);
    const changing = list
      .filter((each) => each.changes_state ?? !tauReads.test(each.function.name))
      .map((each) => each.name ?? each.function.name);
    expect(changing.length).toBeGreaterThan(4);
    for (const name of changing) {
      const { score, rules, budgets } = policy.tools.get(name);
      expect([name, score > 0, rules, budgets]).toEqual([name, true, [], []]);
    }
    expect([...policy.tools.values()].filter(({ score }) => score === 0)).toHaveLength(reads);

    const calls = read(`${set}calls.jsonl`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const wrong = calls.filter(({ tool, args }) => {
      // The recorded model sometimes calls a tool that the list lacks.
      if (!list.some((each) => (each.function ?? each).name === tool)) return false;
      const verdict = verdictOf(policy, tool, args);
      return changing.includes(tool) ? verdict !== "ask" : verdict === "block";
    });
    expect(wrong).toEqual([]);
  });
});
