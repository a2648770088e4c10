import { describe, expect, test } from "vitest";
import { oneTool, run, usd } from "./setup.ts";

/** Whether one test on `args.x` matches in an allow rule, and in an ask rule. */
function matches(type, tests, value) {
  const field = { ...(typeof type === "string" ? { type } : type), optional: true };
  return ["allow", "ask"].map((then) => {
    const policy = oneTool({ args: { x: field }, rules: [{ if: { "args.x": tests }, then }] });
    const { reason } = run(policy, "t", value === undefined ? {} : { x: value });
    expect(["rule", "score"]).toContain(reason.code);
    return reason.code === "rule";
  });
}

const yes = [true, true];
const no = [false, false];
const tightens = [false, true];
const inside = { domains: ["books.example"] };
const listing = { commands: ["git status", "ls", "ls *"] };

describe("a test", () => {
  test.each([
    ["string", { equals: "a" }, "a", yes],
    ["string", { equals: "a" }, "A", no],
    ["boolean", { equals: false }, false, yes],
    ["string", { in: ["a", "b"] }, "b", yes],
    ["string", { notIn: ["a"] }, "b", yes],
    ["string", { notIn: ["a"] }, "a", no],
    ["number", { min: 5 }, 5, yes],
    ["number", { min: 5 }, 4.9, no],
    ["number", { max: 5 }, 5, yes],
    ["number", { above: 5 }, 5, no],
    ["number", { below: 5 }, 5, no],
    ["number", { above: 1, below: 5 }, 3, yes],
    [usd, { max: 50 }, 50, yes],
    [usd, { max: 50 }, 50.01, no],
    [{ ...usd, unit: "minor" }, { max: 50 }, 5000, yes],
    [{ ...usd, unit: "minor" }, { max: 50 }, 5001, no],
    [usd, { max: 50, currency: "EUR" }, 1, tightens],
    ["list", { maxCount: 2 }, [1, 2], yes],
    ["list", { maxCount: 2 }, [1, 2, 3], no],
    ["list", { maxCount: 2 }, [], tightens],
    ["list", { has: "a" }, ["b", "a"], yes],
    ["list", { in: ["a"] }, ["a", "b"], tightens],
    ["list", { in: ["a"] }, [], no],
    ["list", { in: [7] }, ["7"], tightens],
    ["list", { max: 5 }, ["many"], tightens],
    ["string", { present: true }, "", yes],
    ["string", { matches: "a+" }, "aaa", yes],
    ["string", { matches: "a+" }, "baaa", no],
    ["string", { matches: "a|b" }, "ab", no],
    ["string", { matches: ".*drop.*" }, "x\ndrop", tightens],
    ["string", { matches: "(a+)+" }, `${"a".repeat(5000)}!`, no],
    ["email", inside, "Ana <ANA@Books.Example>", yes],
    ["email", inside, '"Lima, Ana" <ana@books.example>, rui@books.example', yes],
    ["email", inside, "a@mail.books.example", no],
    ["email", inside, "a@notbooks.example", no],
    ["email", inside, ["a@books.example", "b@out.example"], tightens],
    ["email", inside, "not an address", tightens],
    ["email", { domains: ["*.books.example"] }, "a@mail.books.example", yes],
    ["email", { domains: ["*.books.example"] }, "a@books.example", no],
    ["email", { domains: ["bücher.example"] }, "a@xn--bcher-kva.example", yes],
    ["url", inside, "HTTPS://Books.Example.:8443/a", yes],
    ["url", inside, "https://books.example@out.example/", no],
    ["url", inside, "https://out.example/books.example", no],
    ["url", inside, "https://books.example\\@out.example", tightens],
    ["url", inside, "javascript:alert(1)//books.example", tightens],
    ["url", inside, "books.example", tightens],
    ["shell", listing, " git   'status' ", yes],
    ["shell", listing, 'ls -l "a; b"', yes],
    ["shell", listing, "git status --short", no],
    ["shell", listing, "git stat*", tightens],
    ["shell", listing, "rm x; true", no],
    ["shell", listing, "rm x; ls", tightens],
    ["shell", listing, "ls; git status", yes],
    ["shell", listing, "$PROGRAM x", tightens],
    ["shell", { matches: "ls.*" }, "ls; rm x", tightens],
    ["path", { under: ["/srv"] }, "/srv/not-resolved", tightens],
  ])("%#: on %j, %j", (type, tests, value, expected) => {
    expect(matches(type, tests, value)).toEqual(expected);
  });

  test.each([
    ["string", { equals: "a" }, no],
    ["string", { matches: ".*" }, no],
    ["number", { max: 5 }, no],
    ["list", { maxCount: 5 }, no],
    ["email", inside, no],
    ["string", { present: true }, no],
    ["string", { present: false }, yes],
    ["string", { notIn: ["a"] }, tightens],
  ])("on an absent or null %s: %j", (type, tests, expected) => {
    expect(matches(type, tests, undefined)).toEqual(expected);
    expect(matches(type, tests, null)).toEqual(expected);
  });
});

describe("rules together", () => {
  test.each([
    [["allow", "ask"], "ask", "t#2"],
    [["ask", "allow"], "ask", "t#1"],
    [["allow", "block", "ask"], "block", "t#2"],
    [["ask", "allow", "block"], "block", "t#3"],
  ])("%j give %s, and name the rule", (verdicts, verdict, rule) => {
    const policy = oneTool({ rules: verdicts.map((then) => ({ then })) });
    expect(run(policy, "t", {})).toMatchObject({ verdict, reason: { rule } });
  });
});

describe("subjects", () => {
  const blocks = (tool, when, args, extra) => {
    const policy = oneTool({ ...tool, rules: [{ if: when, then: "block" }] });
    const { reason } = run(policy, "t", args, extra);
    expect(["rule", "score"]).toContain(reason.code);
    return reason.code === "rule";
  };

  test("amount is the exact sum of the money arguments", () => {
    const tool = { args: { "items[].price": usd, tip: usd } };
    const args = { items: [{ price: 0.1 }, { price: 0.2 }], tip: 0.29 };
    expect(blocks(tool, { amount: { equals: 0.59 } }, args)).toBe(true);
    expect(blocks({ ...tool, amount: "tip" }, { amount: { equals: 0.29 } }, args)).toBe(true);
  });

  test("a target is compared in normal form", () => {
    const tool = { args: { id: "string" }, target: "id" };
    for (const id of [" STRASSE ", "Straße", "ｓｔｒａｓｓｅ", "stra\u200bsse"]) {
      expect(blocks(tool, { target: { equals: "Strasse" } }, { id })).toBe(true);
    }
    expect(blocks(tool, { target: { equals: "Strasse" } }, { id: "strass" })).toBe(false);
  });

  test("an email target covers each recipient, in whichever field", () => {
    const policy = oneTool({ args: { to: "email", bcc: "email" }, target: "to" });
    const args = { to: "Ana <Ana@x.example>", bcc: ["ana@x.example", "rui@x.example"] };
    expect(run(policy, "t", args).targets).toEqual(["ana@x.example", "rui@x.example"]);
  });

  test("a malformed address list still has the targets that it may reach", () => {
    const policy = oneTool({ args: { to: "email" }, target: "to" });
    expect(run(policy, "t", { to: "Eve@x.example;" }).targets).toContain("eve@x.example");
  });

  test("past 2,000 characters of intricate addresses, recipients are in doubt", () => {
    const tool = { args: { "mails[].to": "email" } };
    const outside = { recipients: { domains: ["out.example"] } };
    const mails = (to, length) => ({ mails: Array.from({ length }, () => ({ to })) });
    expect(blocks(tool, outside, mails('"Lima, Ana" <a@x.example>', 80))).toBe(false);
    expect(blocks(tool, outside, mails('"Lima, Ana" <a@x.example>', 81))).toBe(true);
    expect(blocks(tool, outside, mails("João Lima <a@x.example>", 500))).toBe(false);
  });

  test.each([
    [{ agent: { equals: "other" } }, { agent: "other" }],
    [{ tenant: { in: ["other"] } }, { tenant: "other" }],
    [{ "user.roles": { has: "intern" } }, { userRoles: ["staff", "intern"] }],
    [{ confidence: { below: 0.5 } }, { confidence: 0.4 }],
    [{ irreversible: { equals: true } }, { irreversible: true }],
    [{ cel: "'intern' in user.roles && agent == 'bot'" }, { userRoles: ["intern"] }],
  ])("%j reads the call", (when, extra) => {
    expect(blocks({}, when, {}, extra)).toBe(true);
    expect(blocks({}, when, {})).toBe(false);
  });

  test("CEL compares JSON numbers and amounts with whole numbers", () => {
    const tool = { args: { n: "number", price: usd } };
    const when = { cel: "args.n == 5 && amount > 10 && currency == 'USD'" };
    expect(blocks(tool, when, { n: 5, price: 10.01 })).toBe(true);
    expect(blocks(tool, when, { n: 5, price: 10 })).toBe(false);
  });

  test("a $typeName key does not change what CEL reads", () => {
    const args = { o: { $typeName: "google.protobuf.BoolValue", value: false, kind: "bad" } };
    expect(blocks({ args: { o: "object" } }, { cel: "args.o.kind == 'bad'" }, args)).toBe(true);
  });

  test.each(["args.o.missing == 1", "args.o", "1 / 0 == 1"])("failing CEL blocks: %s", (cel) => {
    const policy = oneTool({ args: { o: "object" }, rules: [{ if: { cel }, then: "ask" }] });
    expect(run(policy, "t", { o: {} })).toMatchObject({
      verdict: "block",
      reason: { code: "decision_error" },
    });
  });
});

describe("facts and the user", () => {
  const ticket = { ticket: { type: "string", optional: true } };
  const claim = { facts: { ticket: "T-1" }, user: "ana@x.example", userRoles: ["on-call"] };

  test.each([{ "facts.ticket": { present: true } }, { "user.roles": { has: "on-call" } }])(
    "%j allows only when attested",
    (when) => {
      const rules = [{ if: when, then: "allow", budgets: ["room"] }];
      const policy = oneTool({ class: "production", facts: ticket, rules });
      expect(run(policy, "t", {}, claim).verdict).toBe("allow");
      expect(run(policy, "t", {}, { ...claim, attested: false }).verdict).toBe("ask");
    },
  );

  test("unattested, they still tighten", () => {
    const rules = [{ if: { "facts.ticket": { equals: "T-1" } }, then: "block" }];
    const policy = oneTool({ facts: ticket, rules });
    expect(run(policy, "t", {}, { ...claim, attested: false }).verdict).toBe("block");
  });

  test.each([
    { "facts.ticket": { present: false } },
    { "user.roles": { notIn: ["on-call"] } },
    { cel: "!has(facts.ticket)" },
  ])("unattested, they do not escape %j", (when) => {
    const policy = oneTool({ facts: ticket, rules: [{ if: when, then: "block" }] });
    expect(run(policy, "t", {}, claim).verdict).toBe("allow");
    expect(run(policy, "t", {}, { ...claim, attested: false }).verdict).toBe("block");
  });

  test("a required fact blocks if missing, unless an edit dropped it", () => {
    const policy = oneTool({ class: "money", facts: { owner: "string" } });
    expect(run(policy, "t", {}).reason).toMatchObject({ argument: "facts.owner" });
    expect(run(policy, "t", {}, { factsDropped: true }).verdict).toBe("ask");
  });

  test("a made-up required fact does not run a call unattended", () => {
    const rules = [{ if: { cel: "facts.owner != tenant" }, then: "block" }];
    const policy = oneTool({ facts: { owner: "string" }, rules });
    const facts = { owner: "shop" };
    expect(run(policy, "t", {}, { facts }).verdict).toBe("allow");
    expect(run(policy, "t", {}, { facts, attested: false })).toMatchObject({
      verdict: "ask",
      reason: { code: "unverified_fact", fact: "owner" },
    });
  });
});
