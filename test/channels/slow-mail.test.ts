import { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { mailServer, recording } from "./loopback.ts";
import { openOffice, runChannels } from "./office.ts";

const patiently = { timeout: 30_000 };

test("a server that takes minutes over a message gets it once", async () => {
  const mail = await mailServer();
  // For the gate's end of the connection, a minute lasts a second.
  const { setTimeout: real } = Socket.prototype;
  const spy = vi.spyOn(Socket.prototype, "setTimeout").mockImplementation(function (ms, then) {
    return real.call(this, this.remotePort === mail.port ? ms / 60 : ms, then);
  });
  onTestFinished(() => spy.mockRestore());
  mail.beforeReply = () => sleep(2000);
  const { refund, after, rows } = await openOffice(mail.env);
  await refund(400);
  await after("10s");
  expect([mail.inbox.items.length, await rows()]).toEqual([2, []]);
});

test("slow mails hold up no other, and no second node takes them over", async () => {
  const mail = await mailServer();
  const reply = recording();
  const replied = reply.next();
  mail.beforeReply = () => replied;
  const { admin, core, gate, refund, rows, sent } = await openOffice(mail.env);
  for (const name of "cdef") {
    await admin.addPerson({ email: `${name}@example.com`, roles: ["finance"] });
  }
  await refund(400);
  await expect.poll(() => mail.inbox.items.length, patiently).toBe(4);
  await gate.advance("2s");
  await expect.poll(() => mail.inbox.items.length, patiently).toBe(6);

  const other = await runChannels(core, mail.env);
  for (const _ of [1, 2, 3]) {
    await gate.advance("20s");
    await expect
      .poll(rows, patiently)
      .toMatchObject(Array(6).fill({ due_at: core.now() + 30_000 }));
    await other.channels.idle();
  }
  reply.add("250");
  await sent();
  expect([mail.inbox.items.length, await rows()]).toEqual([6, []]);
});

test("a node that stops leaves no connection waiting", async () => {
  const mail = await mailServer();
  mail.beforeReply = () => recording().next();
  const { refund, stop } = await openOffice(mail.env);
  await refund(400);
  await expect.poll(mail.connections, patiently).toBe(2);
  await stop();
  await expect.poll(mail.connections, patiently).toBe(0);
});
