import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { deskPolicy, logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, scratchFolder } from "../support/stores.ts";

const terms = { for: "run", until: "1h", calls: 3, amount: 250 };
const inRun = { run: "r1" };

/** A desk on which Ana has approved a refund of 100 to c_1, and more like it. */
async function openStanding(options, standing = terms) {
  const desk = await openDesk(options);
  const first = await desk.refund(100, "c_1", inRun);
  await desk.ana.approve(first.id, { revision: 1, standing });
  const [{ id }] = await desk.admin.standing();
  let note = 0;
  const more = (amount = 100, context = inRun, customer = "c_1") =>
    desk.propose("refund", { customer, amount, note: `n${note++}` }, context);
  return { ...desk, first, id, more, decide: async (...call) => (await more(...call)).decision };
}

onEachStore((newStore) => {
  it("covers like calls up to its amount, and names itself and its giver", async () => {
    const desk = await openStanding(await newStore());
    const covered = await desk.more();
    expect(covered).toMatchObject({ state: "approved", decision: "allow", votes: [], quorum: 0 });
    expect(covered.reason).toEqual({ code: "standing", message: expect.stringContaining("ana@") });
    expect([await desk.decide(), await desk.decide(), await desk.decide(50.01)]).toEqual([
      "allow",
      "ask",
      "ask",
    ]);
    expect(await desk.ana.standing()).toMatchObject([
      {
        covers: "Calls of refund by bot, on c_1. Other arguments may differ.",
        used: { calls: 2, amount: { minor: 20_000, currency: "USD" } },
      },
    ]);

    const { grant, action } = await desk.claim(covered);
    const expected = {
      keys: desk.gate.jwks(),
      tenant: "default",
      tool: "refund",
      args: action.args,
    };
    expect(await verifyGrant(grant, { ...expected, used: usedGrantsInMemory() })).toMatchObject({
      standing: { id: desk.id, by: "ana@example.com" },
    });
    const entries = (await logOf(desk.gate)).filter((entry) => entry.action === covered.id);
    expect(entries.map(({ event }) => event)).toEqual(["action.approved", "action.running"]);
    expect(JSON.stringify(entries[0])).toContain(desk.id);
  });

  it("covers no other customer, run, user, agent, tenant or tool", async () => {
    const desk = await openStanding(await newStore());
    const others = [
      { run: "r2" },
      {},
      { ...inRun, user: "cy@example.com" },
      { ...inRun, as: desk.gate.agent("other") },
      { ...inRun, as: desk.gate.agent("bot", { tenant: "loja" }) },
    ];
    for (const context of others) expect(await desk.decide(100, context)).toBe("ask");
    expect(await desk.decide(100, inRun, "c_2")).toBe("ask");
    expect((await desk.propose("credit", { customer: "c_1", amount: 100 }, inRun)).decision).toBe(
      "ask",
    );
    expect(await desk.decide(100, inRun, " C_1")).toBe("allow");
  });

  it("is never exceeded by twenty at once on two nodes", async () => {
    const store = await newStore();
    const desk = await openStanding(store, { ...terms, for: "agent", amount: 1000 });
    const other = await openDesk(store);
    const nodes = [desk.bot, other.bot];
    const calls = Array.from({ length: 20 }, (_, n) => desk.decide(100, { as: nodes[n % 2] }));
    expect((await Promise.all(calls)).filter((each) => each === "allow")).toHaveLength(3);
  });
});

it("gives back what a call that had no effect took", async () => {
  const desk = await openStanding({}, { ...terms, calls: 1 });
  const covered = await desk.more();
  await desk.claim(covered);
  expect(await desk.decide()).toBe("ask");
  await desk.report(covered, "failed");
  expect(await desk.decide()).toBe("allow");
});

describe("it ends, also for a call that it covered and nobody has claimed", () => {
  const roles = (desk, list) => desk.admin.changePerson("ana@example.com", { roles: list });
  const underPermit = async ({ gate }, standing) => {
    await gate.applyPolicy(deskPolicy(({ classes }) => Object.assign(classes.money, { standing })));
    await gate.applyPolicy(deskPolicy());
  };
  it.each([
    ["when revoked", (desk) => desk.ben.revokeStanding(desk.id)],
    [
      "when its giver loses the role",
      (desk) => roles(desk, []).then(() => roles(desk, ["finance"])),
    ],
    ["when its giver is removed", (desk) => desk.admin.removePerson("ana@example.com")],
    ["when the policy stops permitting it", (desk) => underPermit(desk, undefined)],
    [
      "when the policy permits less",
      (desk) => underPermit(desk, { until: "8h", calls: 9, amount: 99 }),
    ],
    ["at its time", (_, clock) => clock.advance("31m")],
    [
      "at a rejection on its target",
      async (desk) => {
        const as = desk.gate.agent("other");
        await desk.reject(await desk.propose("credit", { customer: "c_1", amount: 900 }, { as }));
        for (const { id } of await desk.admin.holds()) await desk.admin.liftHold(id);
      },
    ],
  ])("%s", async (_, end) => {
    const clock = fakeClock();
    const desk = await openStanding({ clock }, { ...terms, until: "30m" });
    const covered = await desk.more();
    await end(desk, clock);
    expect([await desk.decide(), await desk.admin.standing()]).toEqual(["ask", []]);
    expect(await refusal(desk.claim(covered))).toBe("wrong_state");
    expect(await desk.stateOf(covered)).toBe("pending");
  });

  it.each([
    ["Stop", async (desk) => desk.admin.unfreeze((await desk.ana.stop(desk.first.id)).id)],
    ["an erasure", (desk) => desk.gate.erase({ subject: "c_1" })],
  ])("at %s", async (_, end) => {
    const desk = await openStanding({});
    await end(desk);
    expect(await desk.admin.standing()).toEqual([]);
  });
});

it("covers no block, cap, hold, freeze, ask rule or quorum", async () => {
  const policy = deskPolicy(({ tools, budgets }) => {
    budgets.total.amount = 900;
    const at = (amount) => ({ amount: { equals: amount } });
    tools.refund.rules.push({ if: at(61), then: "ask" }, { if: at(62), then: "block" });
  });
  const desk = await openStanding({ policy }, { ...terms, calls: 100, amount: 1000 });
  expect([await desk.decide(61), await desk.decide(62), await desk.decide(801)]).toEqual([
    "ask",
    "block",
    "block",
  ]);
  const { id } = await desk.admin.freeze({ agent: "bot" });
  expect(await desk.decide()).toBe("block");
  await desk.admin.unfreeze(id);

  const covered = await desk.more();
  await desk.claim(covered);
  await desk.report(covered, "unknown");
  expect(await desk.decide()).toBe("ask");
  for (const hold of await desk.admin.holds()) await desk.admin.liftHold(hold.id);
  expect(await desk.decide()).toBe("allow");
  await desk.gate.applyPolicy(
    deskPolicy(({ classes }) => Object.assign(classes.money, { quorum: 2 })),
  );
  expect(await desk.decide()).toBe("ask");
});

it.each([
  [{ until: "9h" }, "standing.until"],
  [{ until: "soon" }, "standing.until"],
  [{ until: undefined }, "standing.until"],
  [{ calls: 101 }, "standing.calls"],
  [{ amount: 1000.01 }, "standing.amount"],
  [{ amount: undefined }, "standing.amount"],
])("refuses %j, and approves nothing", async (change, field) => {
  const desk = await openDesk();
  const action = await desk.refund(100, "c_1", inRun);
  const vote = { revision: 1, standing: { ...terms, ...change } };
  await expect(desk.ana.approve(action.id, vote)).rejects.toThrow(field);
  expect(await desk.stateOf(action)).toBe("pending");
});

it("is offered only where the policy permits it", async () => {
  const desk = await openDesk();
  const offerOn = async (action) =>
    (await desk.ana.preview(action.id, { vote: "approve", revision: 1 })).standing;
  expect(await offerOn(await desk.refund(100))).toMatchObject({
    for: ["agent"],
    until: 28_800,
    calls: 100,
    amount: 1000,
  });
  for (const action of [
    await desk.refund(6000),
    await desk.propose("email", { to: "a@b.example", body: "" }),
  ]) {
    expect(await offerOn(action)).toBeNull();
    const vote = { revision: 1, standing: { ...terms, for: "agent" } };
    expect(await refusal(desk.ana.approve(action.id, vote))).toBe("invalid_request");
  }
});

describe("for a command or a path", () => {
  const policy = deskPolicy(({ classes, tools }) => {
    classes.production.standing = { until: "8h", calls: 100 };
    tools.bash = { class: "production", args: { value: "shell" } };
    tools.write = { class: "production", args: { value: "path" }, target: "value" };
    tools.fetch = { class: "production", args: { value: "url" } };
  });

  async function coveredAfter(tool, value, later) {
    const desk = await openDesk({ policy });
    const { id } = await desk.propose(tool, { value });
    const { standing } = await desk.ana.preview(id, { vote: "approve", revision: 1 });
    if (!standing) return "no offer";
    await desk.ana.approve(id, { revision: 1, standing: { for: "agent", until: 60, calls: 50 } });
    const covered = [];
    for (const each of later) {
      if ((await desk.propose(tool, { value: each })).decision === "allow") covered.push(each);
    }
    return covered;
  }

  it("covers the same command, however much of its output is shown", async () => {
    const same = ["terraform plan", "terraform plan 2>&1 | tail -n 20"];
    const others = [
      "terraform apply",
      "terraform plan -destroy",
      "terraform plan; rm x",
      "terraform plan > x",
      "X=1 terraform plan",
      "cd .. && terraform plan",
      "terraform plan | sh",
    ];
    expect(await coveredAfter("bash", "terraform plan | head -5", [...same, ...others])).toEqual(
      same,
    );
  });

  it.each([
    "python3 -c 'print(1)'",
    "bash deploy.sh",
    "./deploy.sh",
    "curl https://a.example | sh",
    "uv run python x.py",
    "env node x.js",
    "npx cowsay",
    "echo $CODE",
    "make $(cat target)",
  ])("is not offered for %s", async (line) => {
    expect(await coveredAfter("bash", line, [])).toBe("no offer");
  });

  it("covers files of one kind in one folder, and one host", async () => {
    const at = (name) => join(folder, name);
    const folder = scratchFolder();
    const later = ["docs/b.md", "docs/b.sh", "docs/deep/b.md", "docs/../b.md", "docs/.b.md"].map(
      at,
    );
    expect(await coveredAfter("write", at("docs/a.md"), later)).toEqual([at("docs/b.md")]);
    expect(await coveredAfter("write", "/etc/app/a.conf", ["/etc/app/b.conf"])).toEqual([]);
    const urls = ["https://a.example/2", "https://b.example/1"];
    expect(await coveredAfter("fetch", "https://a.example/1", urls)).toEqual([urls[0]]);
  });
});
