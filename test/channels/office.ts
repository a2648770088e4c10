import { pino } from "pino";
import { onTestFinished } from "vitest";
import { readChannelsConfig } from "../../src/channels/config.ts";
import { openChannels } from "../../src/channels/open.ts";
import { listDeadLetters } from "../../src/gate/dead-letters.ts";
import { coreOf } from "../../src/gate/gate.ts";
import { operator } from "../../src/people/actor.ts";
import { startServer } from "../../src/server/start.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { openDesk } from "../support/desk.ts";
import { fakeSlack, signed } from "./fake-slack.ts";
import { recording } from "./loopback.ts";

/** On the hour, so that a test knows where a digest's minute begins. */
export const newClock = () => fakeClock("2030-03-04T14:00:00Z");

/** A server with its channels, as `serve` runs them. Only `env` configures them. */
export async function runChannels(core, env, extensions = []) {
  const logged = recording();
  const log = pino({ base: null }, { write: (line) => logged.add(JSON.parse(line)) });
  const channels = await openChannels(core, readChannelsConfig(env), log);
  const server = await startServer(core, { log, extensions: [channels.extension, ...extensions] });
  const warnings = await channels.start();
  let stopped = null;
  const stop = () => {
    stopped ??= server.close().then(() => channels.close(0));
    return stopped;
  };
  onTestFinished(stop);
  return { channels, url: server.url, warnings, logged, stop };
}

/** The tests' desk with those channels. `sent()` waits until everything due has gone out. */
export async function openOffice(env, options = {}) {
  const desk = await openDesk({ clock: newClock(), ...options });
  const core = coreOf(desk.gate);
  const node = await runChannels(core, env);
  const sent = () => node.channels.idle();
  return {
    ...desk,
    ...node,
    core,
    sent,
    async after(time) {
      await sent();
      await desk.gate.advance(time);
      await sent();
    },
    rows: () => core.database.all("SELECT * FROM outbox ORDER BY id"),
    deadLetters: async () => (await listDeadLetters(core, operator("default", "cli"))).items,
  };
}

/** Ana, Ben and Eve are in the workspace. Eve is in the directory, with no approver's role. */
export async function openSlackOffice(env = {}, options = {}) {
  const { burst = 100, ...rest } = options;
  const clock = newClock();
  const slack = await fakeSlack({ now: clock.now, burst });
  for (const name of ["ana", "ben", "eve"]) {
    slack.join(`U${name.toUpperCase()}`, `${name}@example.com`);
  }
  const channels = { ASKFIRST_SLACK_CHANNELS: "finance=CFINANCE, finance-lead=CLEADS, ops=COPS" };
  const office = await openOffice({ ...slack.env, ...channels, ...env }, { clock, ...rest });
  await office.admin.addPerson({ email: "eve@example.com", roles: ["marketing"] });
  const deliver = (request) => fetch(`${office.url}/slack/interactions`, request);

  async function acknowledged(payload) {
    const response = await deliver(signed(payload));
    if (response.status !== 200) throw new Error(await response.text());
    const body = await response.text();
    if (body) slack.show(payload.view.id, JSON.parse(body).view);
  }
  async function completed(payload) {
    await acknowledged(payload);
    await office.sent();
    return slack.modal();
  }
  return {
    ...office,
    slack,
    deliver,
    acknowledged,
    press: (...args) => completed(slack.clickOf(...args)),
    submit: (...args) => completed(slack.submissionOf(...args)),
    /** Proposes, and gives the action with the message that it led to. */
    async ask(proposing) {
      const action = await proposing;
      await office.sent();
      return { action, message: slack.posted.items.at(-1) };
    },
  };
}
