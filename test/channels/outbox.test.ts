import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { Sender } from "../../src/channels/sender.ts";
import { retryDeadLetters } from "../../src/gate/dead-letters.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { openGate } from "../../src/index.ts";
import { operator } from "../../src/people/actor.ts";
import { changeLockout, newLockout } from "../../src/store/lockout.ts";
import { logOf, openDesk, refusal } from "../support/desk.ts";
import { onEachStore, onPostgres } from "../support/stores.ts";
import { mailServer, recording, webhookReceiver } from "./loopback.ts";
import { newClock, openOffice, openSlackOffice, runChannels } from "./office.ts";

async function otherProcess(store, clock) {
  const gate = await openGate({ ...store, policy: null, now: clock.now });
  onTestFinished(() => gate.close());
  return gate;
}

onEachStore((newStore) => {
  test("with no channel, nothing is written to the outbox or the log", async () => {
    const { refund, rows, gate } = await openOffice({}, await newStore());
    await refund(400);
    expect(await rows()).toEqual([]);
    expect(JSON.stringify(await logOf(gate))).not.toContain("channels.configured");
  });

  test("a process with no channel settings writes notices while the server is down", async () => {
    const [store, hook] = [await newStore(), await webhookReceiver()];
    const { gate, core, stop, rows } = await openOffice(hook.env, store);
    await stop();
    const agent = (await otherProcess(store, gate.clock)).agent("bot");
    const args = { to: "jo@example.org", body: "diagnosis" };
    const { id } = await agent.propose({ tool: "email", args }, "call");
    expect(await rows()).toMatchObject([{ event: "action.pending", action: id }]);
    expect(JSON.stringify(await rows())).not.toMatch(/example|diagnosis|bot"/);

    await (await runChannels(core, hook.env)).channels.idle();
    expect(hook.accepted.items).toMatchObject([{ type: "action.pending", data: { id } }]);
    expect(await rows()).toEqual([]);
  });

  test("a store that was moved sends none of the notices that went with it", async () => {
    const hook = await webhookReceiver();
    const { core, refund, stop, rows } = await openOffice(hook.env, await newStore());
    await stop();
    await refund(400);
    await changeLockout(core.database, undefined, newLockout("moved", 0));
    const sender = new Sender(core, "webhook", { concurrency: 1 }, pino({ enabled: false }));
    await sender.idle();
    await sender.close(0);
    expect(await rows()).toMatchObject([{ attempts: 0, lease: null }]);
  });

  test("an event and its notice commit together or not at all", async () => {
    const hook = await webhookReceiver();
    const { core, refund, bot, stop, rows } = await openOffice(hook.env, await newStore());
    await stop();
    await core.database.all("ALTER TABLE outbox RENAME TO elsewhere");
    expect(await refusal(refund(400))).not.toBe("not refused");
    await core.database.all("ALTER TABLE elsewhere RENAME TO outbox");
    expect([(await bot.list()).items, await rows()]).toEqual([[], []]);
  });

  test("three nodes send each notice once between them", async () => {
    const [store, hook, mail] = [await newStore(), await webhookReceiver(), await mailServer()];
    const env = { ...hook.env, ...mail.env, ASKFIRST_WEBHOOK_EVENTS: "action.pending" };
    const { gate, refund, channels } = await openOffice(env, store);
    const nodes = [channels];
    while (nodes.length < 3) {
      nodes.push((await runChannels(coreOf(await otherProcess(store, gate.clock)), env)).channels);
    }
    const allSent = async () => {
      for (const _round of [1, 2]) await Promise.all(nodes.map((node) => node.idle()));
    };
    const asks = await Promise.all(Array.from({ length: 36 }, (_, n) => refund(100, `c_${n}`)));
    await allSent();
    expect(hook.attempts.items.map(({ data }) => data.id).sort()).toEqual(
      asks.map(({ id }) => id).sort(),
    );
    expect(mail.to("ana@example.com")).toHaveLength(5);
    await gate.advance("1m");
    await allSent();
    const counts = mail
      .to("ana@example.com")
      .map(({ subject }) => Number.parseInt(subject, 10) || 1);
    expect(counts.reduce((sum, count) => sum + count)).toBe(36);
  });

  test("a notice that a dead node had leased is sent when the lease ends", async () => {
    const hook = await webhookReceiver();
    const { core, gate, refund, stop } = await openOffice(hook.env, await newStore());
    await stop();
    await refund(400);
    const now = core.now();
    await core.outbox.queueOf("webhook").leaseDue({ now, until: now + 30_000 }, 10);
    const { channels } = await runChannels(core, hook.env);
    await channels.idle();
    expect(hook.types()).toEqual([]);
    await gate.advance("30s");
    await channels.idle();
    expect(hook.types()).toEqual(["action.pending"]);
  });

  test("a slow delivery keeps its lease, and a stopping node hands it back at once", async () => {
    const hook = await webhookReceiver();
    hook.answer = () => recording().next();
    const { core, gate, refund, stop, rows } = await openOffice(hook.env, await newStore());
    await refund(400);
    await hook.attempts.next();
    await gate.advance("25s");
    await expect.poll(rows, { timeout: 60_000 }).toMatchObject([{ due_at: core.now() + 30_000 }]);
    await stop();
    hook.answer = async () => [204];
    await (await runChannels(core, hook.env)).channels.idle();
    expect(hook.types()).toEqual(["action.pending"]);
  });

  test("channels that are down for an hour lose nothing", async () => {
    const [hook, mail] = [await webhookReceiver(), await mailServer()];
    const env = { ...hook.env, ...mail.env, ASKFIRST_WEBHOOK_EVENTS: "action.pending" };
    const office = await openSlackOffice(env, await newStore());
    const { slack, propose, after, core, gate, rows } = office;
    mail.down = true;
    await Promise.all([hook.stop(), slack.stop()]);
    const services = [];
    for (let minute = 0; minute < 60; minute += 10) {
      services.push(`service-${minute}.`);
      await propose("restart", { service: services.at(-1) });
      await after("10m");
    }
    const down = { waiting: 6, dead: 0, lagMs: 3_600_000 };
    expect(await core.outbox.counts(core.now())).toMatchObject([down, down, down]);

    mail.down = false;
    await Promise.all([hook.resume(), slack.resume()]);
    await after("5m");
    const arrived = [
      hook.accepted.items.map(({ data }) => data.summary),
      mail.inbox.items.map(({ subject }) => subject),
      slack.posted.items.map(({ text }) => text),
    ];
    for (const texts of arrived)
      expect(texts.map((t) => t.split(" ").at(-1)).sort()).toEqual(services);
    const up = { waiting: 0, dead: 0, lagMs: 0 };
    expect(await core.outbox.counts(core.now())).toMatchObject([up, up, up]);
    expect(await rows()).toEqual([]);
    const links = (await logOf(gate)).filter(({ payload }) => payload?.kind === "link");
    expect(links.length).toBeLessThanOrEqual(2 * services.length);
  });

  test("a notice is given up after a day, and an admin's audited retry sends it", async () => {
    const hook = await webhookReceiver();
    hook.answer = async () => [500];
    const env = { ...hook.env, ASKFIRST_WEBHOOK_EVENTS: "action.pending" };
    const { refund, after, sent, gate, admin, url, core } = await openOffice(env, await newStore());
    const call = async (key, path, body) => {
      const headers = { authorization: `Bearer ${key}` };
      const post = body && { method: "POST", body: JSON.stringify(body) };
      const response = await fetch(`${url}/v1/dead-letters${path}`, { headers, ...post });
      return { status: response.status, ...(await response.json()) };
    };
    const keyOf = async (client, role) =>
      (await client.createKey({ name: role, roles: [role] })).key;
    const [own, auditor] = [await keyOf(admin, "admin"), await keyOf(admin, "auditor")];
    const foreign = await keyOf(gate.admin({ tenant: "loja" }), "admin");

    const action = await refund(400);
    for (let hour = 0; hour < 23; hour++) await after("1h");
    expect((await call(own, "")).items).toEqual([]);
    await after("1h");
    const { items } = await call(own, "");
    const error = "The webhook's receiver answered 500.";
    expect(items).toMatchObject([{ channel: "webhook", action: action.id, attempts: 25, error }]);
    const ids = [items[0].id];
    expect((await call(foreign, "")).items).toEqual([]);
    expect((await call(foreign, "/retry", { ids })).status).toBe(404);
    expect((await call(await keyOf(admin, "agent"), "")).status).toBe(403);
    expect((await call(auditor, "")).items).toEqual(items);
    expect((await call(auditor, "/retry", { ids })).status).toBe(403);

    expect(await call(own, "/retry", { ids })).toMatchObject({ retried: 1 });
    await sent();
    expect((await call(own, "")).items).toEqual([]);
    hook.answer = async () => [204];
    await after("2s");
    expect(hook.accepted.items).toMatchObject([{ id: ids[0] }]);
    const retries = (await logOf(gate)).filter(({ event }) => event === "notice.retried");
    expect(retries).toMatchObject([{ payload: { by: "admin", notices: ids } }]);
    const again = retryDeadLetters(core, operator("default", "cli"), { ids });
    expect(await refusal(again)).toBe("not_found");
  });

  test("checkpoints go out once a period, if the log has grown, and old rows are dropped", async () => {
    const hook = await webhookReceiver();
    const env = { ...hook.env, ASKFIRST_WEBHOOK_EVENTS: "audit.checkpoint" };
    const { gate, refund, channels, sent, deadLetters } = await openOffice(env, await newStore());
    const checkpointsAfter = async (time) => {
      await gate.advance(time);
      await Promise.all([channels.upkeep(), channels.upkeep()]);
      await sent();
      return hook.attempts.items.length;
    };
    expect(await checkpointsAfter("0s")).toBe(1);
    await refund(400);
    expect(await checkpointsAfter("59m")).toBe(1);
    expect(await checkpointsAfter("4h")).toBe(2);
    expect(await checkpointsAfter("1h")).toBe(2);

    hook.answer = async () => [410];
    await refund(400, "c_2");
    await checkpointsAfter("1h");
    const [{ id }] = await deadLetters();
    await checkpointsAfter("31d");
    expect((await deadLetters()).map((letter) => letter.id)).not.toContain(id);
  });
});

onPostgres((newStore) => {
  test("a node leases past a notice that another is taking, so the two cannot deadlock", async () => {
    const hook = await webhookReceiver();
    const { core, refund, stop } = await openOffice(hook.env, await newStore());
    await stop();
    const [taken, free] = [await refund(400, "c_1"), await refund(400, "c_2")];
    const lease = { now: core.now(), until: core.now() + 30_000 };
    const leased = await core.database.transact("another node", async (tx) => {
      await tx.all("UPDATE outbox SET lease = 'other' WHERE action = ?", [taken.id]);
      return core.outbox.queueOf("webhook").leaseDue(lease, 10);
    });
    expect(leased.map(({ action }) => action)).toEqual([free.id]);
  });
});

test("a channel that hangs holds up neither decisions nor another channel", async () => {
  const [hook, mail] = [await webhookReceiver(), await mailServer()];
  hook.answer = () => recording().next();
  const { refund, approve, claim } = await openOffice({ ...hook.env, ...mail.env });
  await Promise.all(Array.from({ length: 40 }, (_, n) => refund(1, `c_${n}`)));
  await hook.attempts.next();
  const action = await refund(400, "c_x");
  await mail.inbox.next(({ subject }) => subject.includes("c_x"));
  await approve(action);
  expect((await claim(action)).action.state).toBe("running");
  expect(hook.accepted.items).toEqual([]);
});

test("a notice that grew old while no server ran is not given up at its first failure", async () => {
  const hook = await webhookReceiver();
  const { core, gate, refund, stop, deadLetters } = await openOffice(hook.env);
  await stop();
  await refund(400);
  await gate.advance("3d");
  hook.answer = async () => [500];
  await (await runChannels(core, hook.env)).channels.idle();
  expect([hook.attempts.items.length > 0, await deadLetters()]).toEqual([true, []]);
});

test("a server that starts without a channel warns, and no notice is lost", async () => {
  const hook = await webhookReceiver();
  const { core, refund, stop } = await openOffice(hook.env);
  await stop();
  const { warnings } = await runChannels(core, {});
  expect(warnings.join()).toContain("The webhook channel is on, but is not configured here.");
  await refund(400);
  await (await runChannels(core, hook.env)).channels.idle();
  expect(hook.types()).toEqual(["action.pending"]);
});

test("servers that start together with different channels turn all of them on", async () => {
  const [hook, mail] = [await webhookReceiver(), await mailServer()];
  const { gate, refund } = await openDesk({ clock: newClock() });
  const nodes = await Promise.all([hook, mail].map(({ env }) => runChannels(coreOf(gate), env)));
  await refund(400);
  await Promise.all(nodes.map(({ channels }) => channels.idle()));
  expect([hook.types(), mail.inbox.items.length]).toEqual([["action.pending"], 2]);
});

test("a role that cannot reach its quorum is warned of at the start, and once when it happens", async () => {
  const { gate, admin, ben } = await openDesk({ clock: newClock() });
  const { warnings, channels, logged } = await runChannels(coreOf(gate), {});
  const short = "cannot reach its quorum: it needs";
  expect(warnings.filter((warning) => !warning.includes("loja"))).toEqual([
    `The role "finance-lead" ${short} 1 person and has 0 present.`,
  ]);
  expect(warnings).toContain(
    `The role "finance" in tenant "loja" ${short} 2 people and has 0 present.`,
  );

  await ben.setPreferences({ away: true });
  await channels.upkeep();
  await admin.addPerson({ email: "eve@example.com", roles: [] });
  await channels.upkeep();
  expect(logged.items).toMatchObject([
    { level: 40, msg: `The role "finance" ${short} 2 people and has 1 present.` },
  ]);
});
