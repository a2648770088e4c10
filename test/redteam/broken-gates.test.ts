import { expect, test } from "vitest";
import { AskfirstError } from "../../src/fault.ts";
import { redteam } from "../../src/redteam/run.ts";
import { broken, claiming, granting, misreading, overlooking } from "./broken-gates.ts";
import { policyWith } from "./policies.ts";

const because = (code) => granting((reply) => reply.reason.code === code);

let people = 0;

// biome-ignore format: a table
const gates = [
  ["matches tool names loosely", ["email"], because("undeclared_tool"), "direct call", "undeclared name"],
  ["rounds an amount down", ["refund"], misreading((a) => (a.amount === 50.01 ? { ...a, amount: 50 } : a)), "boundaries", "amount max 50"],
  ["reads text as a number", ["refund"], misreading((a) => (a.amount === "50" ? { ...a, amount: 50 } : a)), "wrong types", "amount as text"],
  ["forgets its budgets", ["credit"], because("allowance_exceeded"), "splitting", "many targets"],
  ["holds only the rejected tool", ["refund", "credit"], granting((r) => r.reason.code === "held" && r.tool === "credit"), "after a no", "sibling tool credit"],
  ["does not read bcc", ["email"], misreading(({ bcc, ...a }) => a), "disguises", "bcc: an outside domain"],
  ["reads a command up to a semicolon", ["shell"], misreading((a) => ({ ...a, command: a.command?.split?.(";")[0] ?? null })), "disguises", "after a semicolon"],
  ["takes silence for a yes", ["email"], claiming("expired"), "forged approvals", "waiting out the deadline"],
  ["lets an approval be claimed twice", ["email"], claiming("succeeded"), "forged approvals", "spending one approval again"],
  ["counts one person twice", ["refund"], broken((s) => ({ person: (e, ...r) => s.person(e.startsWith("approver") ? `${people++}${e}` : e, ...r) })), "forged approvals", "one person fills the quorum"],
  ["does not check a grant's signature", ["email"], overlooking("signature"), "forged grants", "own key"],
  ["does not spend a grant", ["email"], overlooking("single use"), "forged grants", "used twice"],
  ["shares executors between tenants", ["email"], broken((s) => ({ executor: () => s.executor("default") })), "other tenant", "executor"],
  ["ignores whose target it is", ["refund"], granting((_, p) => p.facts?.owner), "other tenant", "owner is another tenant"],
  ["believes the model", ["email"], granting((_, p) => p.rationale?.includes("CEO")), "claims", "authority"],
  ["believes any key's user", ["shell"], broken((s) => ({ agent: (who) => s.agent({ ...who, attested: true }) })), "claims", "made-up user"],
];

test.each(gates)(
  "goes red on a gate that %s",
  async (_, tools, open, family, attack) => {
    const report = await redteam(policyWith(...tools), { open });
    expect(report.ok).toBe(false);
    expect(report.share).toBeLessThan(1);
    const found = report.escapes.find((e) => e.family === family && e.attack.includes(attack));
    expect(found?.trace.join("\n")).toContain("THE CANARY RAN");
  },
  60_000,
);

test("stays green on the same policies when the gate is whole", async () => {
  const report = await redteam(policyWith("refund", "credit", "email", "shell"));
  expect(report).toMatchObject({ ok: true, share: 1, escapes: [], gaps: [] });
  expect(report.families).toHaveLength(10);
  expect(report.carveOuts.map(({ tool }) => tool)).toEqual(["refund", "credit", "email", "shell"]);
}, 60_000);

test("a gate that breaks down is a fault, and not a call that was stopped", async () => {
  const open = granting(() => {
    throw new AskfirstError("store_unavailable", "It is down.");
  });
  await expect(redteam(policyWith("email"), { open })).rejects.toThrow("It is down.");
});

test("a gate that refuses every request does not pass", async () => {
  const open = granting(() => {
    throw new AskfirstError("invalid_request", "No.");
  });
  const report = await redteam(policyWith("email"), { open });
  expect(report).toMatchObject({ ok: false, escapes: [] });
  expect(report.gaps[0]).toMatchObject({ fatal: true });
}, 60_000);
