import { describe, expect, test } from "vitest";
import { formatDuration, formatMoney, formatTime } from "../../src/messages/format.ts";
import { wordPolicyReason } from "../../src/messages/policy-reason.ts";
import { summarize } from "../../src/messages/summary.ts";
import { english, oneTool, run, usd } from "./setup.ts";

const portuguese = { locale: "pt-BR", timeZone: "America/Recife" };
const summary = (tool, call, reader = english, options = {}) =>
  summarize("t", oneTool(tool).tools.get("t"), call, reader, options);

describe("a summary", () => {
  test("fills the reader's template with formatted values", () => {
    const tool = {
      args: { price: usd },
      summary: { en: "Pay {price}", "pt-BR": "Pagar {amount}" },
    };
    const call = { args: { price: 1432.1 } };
    expect(summary(tool, call)).toBe("Pay $1,432.10");
    expect(summary(tool, call, portuguese)).toBe("Pagar US$\u00a01.432,10");
  });

  test("without a template reads the name as words, with the target and money first", () => {
    const tool = { class: "read", args: { note: "string", fee: usd, id: "string" }, target: "id" };
    const { tools } = oneTool({}, { tools: { waive_lateFee: tool } });
    const args = { note: "first time", fee: 5, id: "A-1" };
    expect(summarize("waive_lateFee", tools.get("waive_lateFee"), { args }, english)).toBe(
      "Waive late fee: id A-1; fee $5.00; note first time",
    );
  });

  test("marks a fact that nobody attested", () => {
    const tool = { facts: { name: "string" }, summary: "Close {facts.name}" };
    const call = { args: {}, facts: { name: "Ana" } };
    expect(summary(tool, { ...call, attested: true })).toBe("Close Ana");
    expect(summary(tool, { ...call, attested: false })).toBe("Close Ana (unverified)");
  });

  test("never shows a secret, and hides personal values on request", () => {
    const args = { pin: { type: "string", secret: true }, who: { type: "string", personal: true } };
    const call = { args: { pin: "4921", who: "Ana" } };
    expect(summary({ args, summary: "{who} {pin}" }, call)).toBe("Ana [hidden]");
    expect(summary({ args }, call, english, { maskPersonal: true })).not.toMatch(/Ana|4921/);
    expect(summary({ args }, { args: { pinn: "4921" } })).toBe("T: pinn [hidden]");
    expect(summarize("other", undefined, call, english)).toBe("other (pin, who)");
  });

  test("shows a URL's real host, not what stands before the @", () => {
    const args = { link: "https://books.example:pw@out.example/a" };
    expect(summary({ args: { link: "url" } }, { args })).toBe("T: link https://out.example/a");
  });
});

describe.each(["secret", "personal"])("a reason never quotes a %s value", (flag) => {
  const value = "s3cr3t@x.example";
  const args = { x: { type: "email", [flag]: true } };
  const ruled = (when) => ({ args, rules: [{ if: when, then: "block" }] });

  test.each([
    ruled({ "args.x": { equals: value } }),
    ruled({ recipients: { has: value } }),
    ruled({ cel: `args.x == '${value}'` }),
    ruled({ cel: `args['x'] == '${value}'` }),
    ruled({ cel: `'${value}' in recipients` }),
    ruled({ cel: "int(args.x) > 1" }),
    { args: { x: { type: "number", [flag]: true } } },
    { args, schema: { properties: { x: { maxLength: 3 } } } },
  ])("%j", (tool) => {
    const { verdict, reason } = run(oneTool(tool), "t", { x: value });
    expect(verdict).toBe("block");
    expect(JSON.stringify(reason)).not.toContain("s3cr3t");
  });
});

test("a reason names the rule, with its author's words or else its condition", () => {
  const worded = (more, locale) => {
    const rules = [{ name: "big", if: { amount: { above: 9 } }, then: "block", ...more }];
    const { reason } = run(oneTool({ args: { price: usd }, rules }), "t", { price: 10 });
    return wordPolicyReason(reason, locale);
  };
  expect(worded({}, "en")).toBe("Rule big (amount above 9 USD) blocks this call.");
  expect(worded({ reason: "Alto" }, "pt-BR")).toBe("A regra big bloqueia esta chamada. Alto.");
});

test("money, times and durations are written for the reader", () => {
  expect(formatMoney({ minor: 999_999_999_999_999, currency: "USD" }, "en")).toBe(
    "$9,999,999,999,999.99",
  );
  expect(formatMoney({ minor: 500, currency: "JPY" }, "en")).toBe("¥500");
  expect(formatTime(Date.UTC(2026, 0, 1, 2), portuguese)).toMatch(/^31 de dez.* 2025.* 23:00 /);
  expect(formatDuration(5_400_000, "en")).toBe("1 hour 30 minutes");
  expect(formatDuration(5_400_000, "pt-BR")).toBe("1 hora e 30 minutos");
});
