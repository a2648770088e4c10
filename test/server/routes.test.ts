import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, it } from "vitest";
import { verifyExport } from "../../src/files/read-export.ts";
import { operations as table } from "../../src/operations/table.ts";
import { createApp } from "../../src/server/app.ts";
import { saved } from "../audit/sample-log.ts";
import { policy, propose, stage } from "./stage.ts";

const keys = ["agent", "otherAgent", "executor", "admin", "auditor"];
const people = ["finance", "support"];
const everyone = [...keys, ...people];
const vote = { revision: 1 };
const attempt = { attempt: "attempt-1" };

let serial = 0;
const fresh = () => `n${++serial}`;

async function cast(at) {
  return {
    agent: await at.program(["agent"]),
    otherAgent: await at.program(["agent"], { name: "other" }),
    executor: await at.program(["executor"], { name: "worker" }),
    admin: await at.program(["admin"], { name: "ops" }),
    auditor: await at.program(["auditor"], { name: "books" }),
    finance: await at.person(["finance"]),
    support: await at.person(["support"], { email: "bo@example.com" }),
  };
}

// Each makes a new thing for a route to act on, and gives its id.
const none = () => "";
const pending = async ({ agent }) =>
  (await propose(agent, { customer: fresh(), amount: 400 }, { run: fresh() })).id;
const suggested = async ({ agent }) =>
  (await agent.propose({ tool: "file_report", args: { n: fresh() } }, fresh())).id;
const after = (make, step) => async (who) => {
  const id = await make(who);
  await step(who, id);
  return id;
};
const approved = after(pending, ({ finance }, id) => finance.approve(id, vote));
const running = after(approved, ({ executor }, id) => executor.claim(id, attempt));
const unknown = after(running, ({ executor }, id) =>
  executor.report(id, { ...attempt, outcome: "unknown" }),
);
const rejected = after(pending, ({ finance }, id) => finance.reject(id, vote));
const held = async (who) => {
  const id = await rejected(who);
  return (await who.admin.holds()).find((hold) => hold.action.id === id).id;
};
const standing = async (who) => {
  const id = await pending(who);
  await who.finance.approve(id, {
    ...vote,
    standing: { for: "agent", until: "1h", calls: 1, amount: 1 },
  });
  return (await who.admin.standing()).find(({ action }) => action.id === id).id;
};
const automated = async ({ agent }) =>
  (await agent.propose({ tool: "search", args: { q: fresh() } }, fresh())).id;
const appeal = { requester: "c_1", reason: "Why?" };
const appealed = after(automated, ({ agent }, id) => agent.fileAppeal(id, appeal));
const incident = after(running, ({ at, admin }, id) =>
  at.send("POST", `/v1/actions/${id}/incident`, { key: admin.key, body: {} }),
);
const drillsOn = after(pending, ({ at, admin }) =>
  at.send("PATCH", "/v1/drills", { key: admin.key, body: { on: true } }),
);
const drill = {
  proposal: { tool: "refund", args: { customer: "c_0", amount: 400 } },
  lesson: "No.",
};
const frozen = async ({ finance }) => (await finance.freeze({ run: fresh() })).id;
const someone = async ({ admin }) =>
  (await admin.addPerson({ email: `${fresh()}+x@example.com`, roles: [] })).email;
const someKey = async ({ admin }) => (await admin.createKey({ name: "k", roles: ["agent"] })).id;

const group = (id) => ({ items: [{ id, ...vote }] });

/** For each operation: who may call it, what it acts on, and its body or how to make that. */
const cases = {
  whoami: [everyone, none],
  tools: [everyone, none],
  tell: [["agent", "otherAgent"], none, { run: "r", request: "Hello" }],
  propose: [["agent", "otherAgent"], none, { tool: "search", args: { q: "x" } }],
  list: [everyone, pending],
  get: [["agent", "executor", "admin", "auditor", "finance"], approved],
  cancel: [["agent", "admin", "finance"], pending, {}],
  preview: [["finance"], pending, { ...vote, vote: "reject" }],
  approve: [["finance"], pending, vote],
  previewGroup: [["admin", "auditor", "finance"], pending, group],
  approveGroup: [["finance"], pending, (id) => ({ ...group(id), totals: { USD: "400" } })],
  reject: [["finance"], pending, { ...vote, reason: "No.", scope: "call" }],
  requestChanges: [["finance"], pending, vote],
  edit: [["finance"], pending, { ...vote, args: { customer: "c_9", amount: 300 } }],
  markDone: [["finance"], suggested, vote],
  resolve: [["admin", "finance"], unknown, { outcome: "failed" }],
  stop: [["admin", "finance"], running, {}],
  reveal: [["finance"], pending],
  claim: [["executor"], approved, attempt],
  heartbeat: [["executor"], running, attempt],
  report: [["executor"], running, { ...attempt, outcome: "succeeded", result: [1] }],
  fileAppeal: [["agent", "admin"], automated, appeal],
  getAppeal: [["agent", "admin", "auditor", "support"], appealed],
  appeals: [everyone.filter((role) => role !== "executor"), appealed],
  answerAppeal: [["support"], appealed, { outcome: "upheld", reason: "It was right." }],
  standing: [everyone, standing],
  revokeStanding: [["admin", "finance"], standing],
  holds: [everyone, held],
  liftHold: [["admin", "finance"], held, {}],
  freezes: [everyone, frozen],
  freeze: [["admin", ...people], none, { run: "r" }],
  unfreeze: [["admin", "finance"], frozen],
  people: [["admin", "auditor"], none],
  addPerson: [["admin"], none, { email: "cy@example.com", roles: ["finance"] }],
  changePerson: [["admin"], someone, { roles: ["finance"] }],
  removePerson: [["admin"], someone],
  revokeTokens: [["admin"], someone],
  setPreferences: [people, none, { locale: "pt-BR" }],
  keys: [["admin", "auditor"], none],
  createKey: [["admin"], none, { name: "new", roles: ["agent"] }],
  revokeKey: [["admin"], someKey],
  getPolicy: [["admin", "auditor"], none],
  putPolicy: [["admin"], none, { document: policy.document, reason: "Again." }],
  policyHistory: [["admin", "auditor"], none],
  rollBackPolicy: [["admin"], none, { hash: policy.hash }],
  exportAudit: [["admin", "auditor"], none],
  checkpoint: [["admin", "auditor"], none],
  listDeadLetters: [["admin", "auditor"], none],
  metrics: [["admin", "auditor"], none],
  oversight: [["admin", "auditor"], none],
  oversightHtml: [["admin", "auditor"], none],
  oversightCsv: [["admin", "auditor"], none],
  drills: [["admin", "auditor"], none],
  switchDrills: [["admin"], none, { on: true }],
  plantDrill: [["admin"], drillsOn, drill],
  incidents: [["admin", "auditor", ...people], incident],
  incident: [["admin", "auditor", "finance"], incident],
  markIncident: [["admin", "finance"], running, {}],
  clearIncident: [["admin", "finance"], incident, {}],
};

async function documentOf(at) {
  const { body: document } = await at.send("GET", "/openapi.json");
  const operations = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, rest]) => ({
      path,
      method: method.toUpperCase(),
      ...rest,
    })),
  );
  const ajv = addFormats(new Ajv2020({ strict: false }));
  function expectToFit(described, type, value) {
    const { schema } = described.content[type];
    ajv.validate({ ...schema, components: document.components }, value);
    expect(ajv.errors).toBeNull();
  }
  return { document, operations, expectToFit };
}

it.each(Object.keys(cases))("%s serves exactly its roles, as the document says", async (name) => {
  const [allowed, make, body] = cases[name];
  const bodyFor = (id) => (typeof body === "function" ? body(id) : body);
  const at = await stage();
  const who = { ...(await cast(at)), at };
  const { document, operations, expectToFit } = await documentOf(at);
  const operation = operations.find(({ operationId }) => operationId === name);
  const call = (id, key) =>
    at.send(operation.method, operation.path.replace(/\{\w+\}/, encodeURIComponent(id)), {
      key,
      body: bodyFor(id),
    });
  if (body) expectToFit(operation.requestBody, "application/json", bodyFor("act_1"));

  for (const role of everyone) {
    const reply = await call(await make(who), who[role].key);
    expect(reply.headers.get("cache-control")).toBe("no-store");
    if (allowed.includes(role)) {
      expect(Object.keys(operation.responses), role).toContain(String(reply.status));
      if (reply.status === 200)
        expectToFit(operation.responses[200], reply.type.split(";")[0], reply.body);
    } else {
      expect([403, 404], role).toContain(reply.status);
      expectToFit(document.components.responses.Problem, reply.type, reply.body);
    }
  }

  const id = await make(who);
  for (const key of [undefined, "afk_wrong"]) expect((await call(id, key)).status).toBe(401);

  if (!operation.path.includes("{")) return;
  const tenant = "loja";
  const strangers = [
    await at.program(["agent", "executor", "admin", "auditor"], { tenant }),
    await at.person(["finance", "admin"], { tenant }),
  ];
  for (const { key } of strangers) {
    const [theirs, missing] = [await call(id, key), await call("nobody@example.com", key)];
    expect([403, 404]).toContain(theirs.status);
    expect(theirs.body).toEqual(missing.body);
  }
});

it("publishes a valid OpenAPI 3.1 document of every route that it serves", async () => {
  const at = await stage();
  const { document, operations } = await documentOf(at);
  expect(await new Validator().validate(document)).toEqual({ valid: true });

  const served = createApp(at.core).routes.filter(({ method }) => method !== "ALL");
  expect(operations.map(({ method, path }) => `${method} ${path}`).sort()).toEqual(
    served.map(({ method, path }) => `${method} ${path.replace(/:(\w+)/, "{$1}")}`).sort(),
  );
  const names = operations.map(({ operationId }) => operationId);
  expect(names.toSorted()).toEqual(Object.keys(table).sort());
  expect(names.filter((name) => !cases[name])).toEqual([
    "events",
    "ready",
    "retryDeadLetters",
    "jwks",
    "health",
    "openApi",
  ]);
});

it("needs no credential for the keys and the health check, and shows no private key", async () => {
  const at = await stage();
  expect(await at.send("GET", "/healthz")).toMatchObject({ status: 200, body: { status: "ok" } });
  const { body } = await at.send("GET", "/.well-known/jwks.json");
  expect(body).toEqual(at.gate.jwks());
  expect(body.keys.map((key) => key.d)).toEqual([undefined, undefined]);
});

it("lists only what each credential may see", async () => {
  const at = await stage();
  const who = await cast(at);
  who.stranger = await at.program(["admin"], { tenant: "loja" });
  who.searcher = await at.program(["executor"], { tools: ["search"] });
  await rejected(who);
  const seeing = [];
  for (const [role, client] of Object.entries(who)) {
    const { items } = await client.list();
    expect(await client.holds(), role).toHaveLength(items.length);
    if (items.length > 0) seeing.push(role);
  }
  expect(seeing).toEqual(["agent", "executor", "admin", "auditor", "finance"]);
});

it("gives an auditor their tenant's log, which verifies offline and hides what it must", async () => {
  const at = await stage();
  const { agent, auditor } = await cast(at);
  await propose(await at.program(["agent"], { tenant: "loja" }));
  await propose(agent, { customer: "c_1", amount: 400, card: "4111-secret", note: "diabetic" });
  const get = async (path) => (await at.send("GET", path, auditor)).body;
  const { checkpoint } = await get("/v1/audit/checkpoint");
  const log = await get("/v1/audit/export");
  expect(log).not.toMatch(/4111-secret|diabetic|loja/);
  const keys = await get("/.well-known/jwks.json");
  const report = await verifyExport(saved(log), { checkpointFiles: [saved(checkpoint)], keys });
  const entries = log.trim().split("\n").length;
  expect(report.tenants).toMatchObject([{ tenant: "default", checkpointed: entries }]);
  expect(log).not.toContain("c_1");
  const full = await get("/v1/audit/export?personal=true");
  expect(full).toMatch(/diabetic.*audit.exported/s);
  expect(full).not.toMatch(/4111-secret|loja/);
});
