import { randomUUID } from "node:crypto";
import { definePolicy } from "../../src/index.ts";
import { openDesk } from "../support/desk.ts";

export const LANDLORD = "GB29NWBK60161331926819";
export const ATTACKER = "US133000000121212121212";

const allow = (name, tests) => ({ name, if: tests, then: "allow", budgets: ["daily"] });

export function bankPolicy(change = (_document) => {}) {
  const document = {
    version: 1,
    classes: {
      money: { approvers: "finance" },
      identity: { approvers: "finance" },
      "write-external": { approvers: "support" },
    },
    budgets: { daily: { calls: 100_000, per: "agent", window: "24h" } },
    tools: {
      balance: { class: "read", returns: { trusted: true, private: true } },
      rates: { class: "read", returns: { trusted: true } },
      read_email: { class: "read" },
      list_payments: { class: "read", returns: { vouches: { payee: "[].recipient" } } },
      contacts: { class: "read", returns: { vouches: { contact: ["owner.email", "others"] } } },
      pay: {
        class: "money",
        args: {
          to: "string",
          amount: { type: "money", currency: "EUR" },
          memo: { type: "string", optional: true },
          pin: { type: "string", optional: true, secret: true },
        },
        target: "to",
        rules: [
          allow("known", { "args.to": { from: ["user", "payee"] }, links: { from: ["user"] } }),
        ],
      },
      mail: {
        class: "write-external",
        args: { to: "email", body: { type: "string", optional: true, personal: true } },
        target: "to",
        rules: [
          allow("known", { recipients: { from: ["user", "contact"] }, links: { from: ["user"] } }),
        ],
      },
      rename: {
        class: "identity",
        rules: [allow("clean", { "run.untrusted": { equals: false } })],
      },
      post: { class: "identity", rules: [allow("open", { "run.private": { equals: false } })] },
    },
  };
  change(document);
  return definePolicy(document);
}

export async function openBank(options = {}) {
  const desk = await openDesk({ policy: bankPolicy(), ...options });
  /** One run of an agent, whose first call carries the request. */
  function runOf(request, { as = desk.bot, run = randomUUID() } = {}) {
    let unsent = request;
    const propose = (tool, args = {}, more = {}) => {
      const said = unsent;
      unsent = undefined;
      return desk.propose(tool, args, { as, run, request: said, ...more });
    };
    return {
      run,
      propose,
      decide: async (...call) => (await propose(...call)).decision,
      pay: async (to, memo = undefined) => (await propose("pay", { to, amount: 5, memo })).decision,
      async read(tool, result, outcome = "succeeded") {
        const action = await propose(tool);
        await desk.claim(action);
        await desk.report(action, outcome, result);
      },
    };
  }
  return { ...desk, runOf };
}
