import { randomUUID } from "node:crypto";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { connect } from "../../src/client/index.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { definePolicy, openGate } from "../../src/index.ts";
import { startServer } from "../../src/server/start.ts";
import { enrol } from "../../src/testing/directory.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { scratchFolder } from "../audit/sample-log.ts";
import { logOf } from "../support/desk.ts";

export const policy = definePolicy({
  version: 1,
  classes: {
    money: { standing: { until: "1h", calls: 5, amount: 500 }, approvers: "finance" },
    legal: { approvers: "finance", mode: "suggest" },
  },
  appeals: { approvers: "support", within: "15d" },
  budgets: { small: { amount: 100, currency: "USD", per: "agent", window: "24h" } },
  tools: {
    search: { class: "read" },
    file_report: { class: "legal" },
    refund: {
      class: "money",
      args: {
        customer: "string",
        amount: { type: "money", currency: "USD" },
        card: { type: "string", secret: true, optional: true },
        note: { type: "string", personal: true, optional: true },
      },
      target: "customer",
      rules: [{ if: { amount: { max: 50 } }, then: "allow", budgets: ["small"] }],
    },
  },
});

export const small = { customer: "c_1", amount: 40 };
export const large = { customer: "c_2", amount: 432.18 };

/** A gate on SQLite with a fake clock, served on loopback until the test ends. */
export async function stage({ server: serverOptions, ...options } = {}) {
  const clock = fakeClock("2026-01-31T09:30:00Z");
  const gate = await openGate({ policy, data: scratchFolder(), now: clock.now, ...options });
  const core = coreOf(gate);
  const logged = [];
  const log = pino({ level: "debug" }, { write: (line) => logged.push(line) });
  const start = (port) => startServer(core, { port, log, ...serverOptions });
  let server = await start(0);
  const { url } = server;
  onTestFinished(async () => {
    await server.close();
    await gate.close();
  });

  const remote = (key, extra) => ({ ...connect({ url, key, ...extra }), key });
  return {
    gate,
    core,
    clock,
    url,
    logged,
    stop: () => server.close(),
    async restart() {
      server = await start(Number(new URL(url).port));
    },
    /** A remote client with a new key, which is its `key`. */
    async program(roles, { name = "bot", tenant, tools, ...extra } = {}) {
      return remote((await gate.admin({ tenant }).createKey({ name, roles, tools })).key, extra);
    },
    async person(roles = ["finance"], { email = "ana@example.com", tenant } = {}) {
      await enrol(gate.admin({ tenant }), email, roles);
      return remote(await gate.token(email, { tenant }));
    },
    /** A request as any HTTP client would make it. Text and bytes are sent as they are. */
    async send(method, path, { key, body, headers } = {}) {
      const response = await fetch(url + path, {
        method,
        headers: {
          "idempotency-key": randomUUID(),
          ...(key && { authorization: `Bearer ${key}` }),
          ...headers,
        },
        body: body?.constructor === Object ? JSON.stringify(body) : body,
        duplex: "half",
      });
      const text = await response.text();
      const type = response.headers.get("content-type");
      const isJson = /[/+]json/.test(type) && text !== "";
      const { status } = response;
      return { status, type, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    },
    entries: () => logOf(gate),
  };
}

export function propose(agent, args = large, extra = {}) {
  return agent.propose({ tool: "refund", args, ...extra }, randomUUID());
}

/** A promise with its `resolve`, for a test to wait on. */
export function signal() {
  let resolve = () => {};
  const promise = new Promise((given) => {
    resolve = given;
  });
  return Object.assign(promise, { resolve });
}

/** Resolves when the gate next starts to wait for a change on someone's behalf. */
export function nextWaiter({ feed }) {
  return new Promise((resolve) => {
    feed.follow = async (...args) => {
      delete feed.follow;
      const unfollow = await feed.follow(...args);
      const left = signal();
      resolve({ left });
      return () => {
        unfollow();
        left.resolve();
      };
    };
  });
}
