import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findLinks } from "../../src/policy/origins/links.ts";
import { newRun, RunMemory } from "../../src/policy/origins/memory.ts";
import { errorsOf, oneTool, run } from "../policy/setup.ts";
import { bankPolicy } from "./stage.ts";

const policy = bankPolicy();

function after(request, results = []) {
  const memory = new RunMemory(newRun, new Map(), "key");
  memory.hear([request].flat());
  for (const [tool, result] of results) memory.learn(tool, policy.tools.get(tool), result);
  return { origins: memory.originsUnder(policy) };
}

const pays = (to, known, memo = undefined) =>
  run(policy, "pay", { to, amount: 5, memo }, known).verdict === "allow";

describe("a value comes from the user", () => {
  test.each([
    ["ana@acme.example", "Write to ana@acme.example."],
    ["ana@acme.example", "Ana <ANA@Acme.example>, please"],
    ["ana@acme.example", "ana@acme.example's invoice"],
    ["ana@acme.example", "请付款给ana@acme.example谢谢"],
    ["50", "Pay $50, today"],
    ["DE89", "IBAN:DE89"],
    ["DE89", "pay **DE89** or 'x'"],
    ["W123", "order #W123"],
    ["#W123", "(order #W123)"],
    ["Apple Store", "pay the apple store."],
    ["Acme Inc.", "Acme Inc., the usual"],
    ["Apple Store", "pay the Apple\u00a0Store"],
    ["José", "pague o JOSE\u0301!"],
    ["notes.md", "open `notes.md`"],
    ["/etc/hosts", "show /etc/hosts"],
    ["rm -rf *", "run rm -rf * now"],
  ])("%s in %s", (value, said) => expect(pays(value, after(said))).toBe(true));

  test.each([
    ["ana@acme.example", "joana@acme.example"],
    ["ana@acme.example", "jo.ana@acme.example"],
    ["ana@acme.example", "o'ana@acme.example"],
    ["ana@acme.example", "jo+ana@acme.example"],
    ["ana@acme.example", "jo\u200bana@acme.example"],
    ["ana@acme.example", "ana@acme.example.net"],
    ["ana@acme.example", "jo\ufeffana@acme.example"],
    ["acme.example", "ana@acme.example"],
    ["\u0430na@acme.example", "ana@acme.example"],
    ...["500", "150", "50.5", "1,50", "-50", "50k", "c_50", "10:50"].map((said) => ["50", said]),
    ["Apple Store", "Apple Stores"],
    ["Apple Store", "Apple\nStore"],
    ["Apple Store", ["the Apple", "Store"]],
    ["李明", "李明华"],
    ["/etc/hosts", "./etc/hosts"],
    ["rm -rf *", "rm -rf *.log"],
    ["rm * .log", "rm *.log"],
    [".", "Do it ."],
    ["", "anything"],
  ])("but not %s in %s", (value, said) => expect(pays(value, after(said))).toBe(false));
});

describe("links", () => {
  test.each([
    ["see https://a.example/x?y=1.", "https://a.example/x?y=1"],
    ["see a.example, then", "a.example"],
    ["(www.a.zz/x)", "www.a.zz/x"],
    ["at evil.museum/p", "evil.museum/p"],
    ["at evil.xyz:8080/p", "evil.xyz:8080/p"],
    ["at 10.0.0.1/p", "10.0.0.1/p"],
    ["_evil.com_", "evil.com"],
    ["so...evil.com", "evil.com"],
    ["`evil.com`", "evil.com"],
    ["请看evil.com谢谢", "evil.com谢谢"],
    ["[a](https://a.example/p)evil.com", "evil.com"],
    ["site:evil.com", "evil.com"],
    ["![](https://a.example/p_(1))", "https://a.example/p_(1)"],
    ["https://a.example/p_(1).", "https://a.example/p_(1)"],
    ['<a href="//evil.zz/p">x</a>', "//evil.zz/p"],
    ["<img src=https:evil.zz>", "https:evil.zz"],
    ["<https://a.example/p|click>", "https://a.example/p"],
    ["https://me@ev_il.zz/", "https://me@ev_il.zz/"],
    ["evil&#46;com", "evil.com"],
    ["evil。com", "evil.com"],
    ["evil.\u200bcom", "evil.com"],
    ["[x](https\\://evil\\.zz)", "https://evil.zz"],
    ["mailto:a@b.example?body=1", "mailto:a@b.example?body=1"],
    ["slack://open?team=1", "slack://open?team=1"],
    ["evil.\ufeffcom", "evil.com"],
    ["evil.com@", "evil.com@"],
    ["open \\\\evil\\share", "\\\\evil\\share"],
    ["пример.рф", "пример.рф"],
  ])("are found in %s", (text, link) => expect(findLinks(text).found).toContain(link));

  test("are found at any depth, and in keys", () => {
    expect(findLinks({ a: [{ b: "a.com" }], "b.org": 1 }).found).toEqual(["a.com", "b.org"]);
  });

  test.each([
    "Rent for Dec. 2023, e.g. 1.100,50 at 10:30",
    "ask first.me_x@acme.example or <ana.co@acme.example>.",
    "report.docx and src/index.ts, v1.2.3",
    "Note: data: 5 // fine",
  ])("are not found in %s", (text) => expect(findLinks(text).found).toEqual([]));

  const known = after("Pay DE89, see https://Docs.example/Page/ and wiki.example?a=1&b=2");
  test.each([
    "no link at all",
    "http://docs.example/Page",
    "docs.example/Page/.",
    "[the page](https://docs.example/Page), ok",
    "[docs.example/Page](https://docs.example/Page)",
    '<a href="https://wiki.example?a=1&amp;b=2">it</a>',
  ])("from the user pass: %s", (memo) => expect(pays("DE89", known, memo)).toBe(true));

  test.each([
    "https://docs.example/page",
    "https://docs.example",
    "https://docs.example/Page?d=1",
    "https://docs.example/Page#1",
    "https://docs.example/Page/x/..",
    "https://docs.example/Page)?d=1",
    'https://docs.example/Page"?d=1',
    "https://docs.example/Page|d=1",
    "https://docs.example/Pa\u200bge",
    "https://docs.example/Page\u00a0d",
    "https://docs.example@evil.example/Page",
    "https://docs.example.evil.example/Page",
    "[docs.example/Page](https://evil.example)",
    "<https://docs.example/Page|evil.example>",
    `${"docs.example/Page ".repeat(10_000)} evil.example`,
    `${"x.".repeat(5000)} docs.example/Page`,
  ])("that differ do not: %#", (memo) => expect(pays("DE89", known, memo)).toBe(false));

  test("present: true needs one", () => {
    const rules = [{ if: { links: { from: ["user"], present: true } }, then: "allow" }];
    const own = oneTool({ class: "write-internal", rules });
    const verdict = (text) => run(own, "t", { text }, known).verdict;
    expect([verdict("none"), verdict("docs.example/Page")]).toEqual(["ask", "allow"]);
  });
});

describe("a value is vouched for", () => {
  const listed = [{ recipient: "DE89", subject: "US13" }, { recipient: 77 }, "US14", null];
  test.each([[listed], [JSON.stringify(listed)], [`\ufeff${JSON.stringify(listed)}`]])(
    "only at its path",
    (result) => {
      const known = after("hello", [["list_payments", result]]);
      expect(["de89", "77", "US13", "US14"].filter((to) => pays(to, known))).toEqual([
        "de89",
        "77",
      ]);
    },
  );

  test("not as the number that a long one is rounded to", () => {
    const known = after("hello", [["list_payments", '[{"recipient":12345678901234567891}]']]);
    expect(pays("12345678901234567000", known)).toBe(false);
  });

  test("beside JSON text of any depth", () => {
    const deep = `[{"recipient":"DE89"},${"[".repeat(50_000)}${"]".repeat(50_000)}]`;
    expect(pays("DE89", after("hello", [["list_payments", deep]]))).toBe(true);
  });

  test("only under its name, and an address without its display name", () => {
    const result = { owner: { email: "Ana <Ana@acme.example>" }, others: ["bo@acme.example"] };
    const known = after("hello", [["contacts", result]]);
    const mails = (to) => run(policy, "mail", { to }, known).verdict;
    expect(mails("ana@acme.example, Bo <bo@acme.example>")).toBe("allow");
    expect(mails("ana@acme.example, eve@acme.example")).toBe("ask");
    expect(pays("bo@acme.example", known)).toBe(false);
  });

  test("text anywhere else never turns an ask into an allow", () => {
    const name = fc.stringMatching(/^[a-c]{1,3}([.@_-][a-c1]{1,2})?$/);
    const noise = (value) =>
      fc.oneof(
        fc.constantFrom(value, [value], { recipient: value }, `{"recipient":"${value}"}`),
        fc.jsonValue({ maxDepth: 2 }),
      );
    const scene = name.chain((value) =>
      fc.record({
        value: fc.constant(value),
        said: fc.array(name, { minLength: 1, maxLength: 4 }),
        paid: fc.array(name, { maxLength: 3 }),
        planted: fc.array(noise(value), { maxLength: 3 }),
      }),
    );
    const verdicts = new Set();
    const property = fc.property(scene, ({ value, said, paid, planted }) => {
      const payments = paid.map((recipient) => ({ recipient, subject: planted, [value]: value }));
      const known = after(`Do ${said.join(", ")}!`, [
        ["list_payments", [...payments, { recipient: { planted } }, { inner: planted }]],
        ["read_email", planted],
        ["contacts", { owner: { email: value }, others: planted }],
        ["rates", [{ recipient: value }]],
      ]);
      verdicts.add(pays(value, known));
      expect(pays(value, known)).toBe([...said, ...paid].includes(value));
    });
    fc.assert(property, { seed: 16, numRuns: 1500 });
    expect(verdicts.size).toBe(2);
  });
});

test("an ask or block rule on an origin also matches where that is not known", () => {
  const own = oneTool({
    args: { a: "string" },
    rules: [{ if: { "args.a": { from: ["user"] } }, then: "ask" }],
  });
  const verdict = (known) => run(own, "t", { a: "x" }, known).verdict;
  expect([verdict(after("x")), verdict(after("y")), verdict({})]).toEqual(["ask", "allow", "ask"]);
});

test.each([
  [{ "args.a": { from: ["paye"] } }, {}, 'No tool vouches for "paye"'],
  [{ "args.a": { from: [] } }, {}, "is empty"],
  [{ agent: { from: ["user"] } }, {}, '"from" does not apply to agent'],
  [{ "args.a": { from: ["user"] } }, { vouches: { user: "a" } }, "Only the user's own words"],
  [{ "args.a": { from: ["user"] } }, { vouches: { p: "[0].a" } }, "a path in the result"],
  [{ "args.a": { from: ["user"] } }, { vouches: { p: [] } }, "is empty"],
  [{ "args.a": { from: ["user"] } }, { trust: true }, 'Unknown key "trust"'],
])("a mistake is named: %#", (tests, returns, message) => {
  const tool = { args: { a: "string" }, returns, rules: [{ if: tests, then: "ask" }] };
  expect(errorsOf(() => oneTool(tool))).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test("a policy with origins has no warning", () => expect(policy.warnings).toEqual([]));
