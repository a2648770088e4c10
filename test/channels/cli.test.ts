import { cpSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { coreOf } from "../../src/gate/gate.ts";
import { serve, startNode } from "../cli/processes.ts";
import { askfirst, enterEmptyFolder, json, ok, project } from "../cli/shell.ts";
import { logOf } from "../support/desk.ts";
import { freePort } from "../support/postgres.ts";
import { fakeSlack } from "./fake-slack.ts";
import { mailServer, recording, webhookReceiver } from "./loopback.ts";
import { runChannels } from "./office.ts";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

function configure(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

async function allChannels() {
  const [slack, mail, hook] = [await fakeSlack(), await mailServer(), await webhookReceiver()];
  slack.join("UANA", "ana@shop.example");
  return { slack, mail, hook, env: { ...slack.env, ...mail.env, ...hook.env } };
}

test("notices arrive after the server is killed between the commit and the send", async () => {
  const { refund } = await project();
  const { slack, mail, hook, env } = await allChannels();
  const never = () => recording().next();
  Object.assign(hook, { answer: never });
  Object.assign(slack, { before: never });
  mail.down = true;
  const first = await serve(env);
  const { id } = await refund(400);
  await Promise.all([hook.attempts.next(), slack.calls.next()]);
  await first.stop("SIGKILL");
  expect([hook.accepted.items, mail.inbox.items, slack.posted.items]).toEqual([[], [], []]);

  Object.assign(hook, { answer: async () => [204] });
  Object.assign(slack, { before: async () => {} });
  mail.down = false;
  const second = await serve({ ...env, SHIFT_MS: "31000" });
  expect(await hook.accepted.next(({ data }) => data.id === id)).toMatchObject({
    type: "action.pending",
    id: hook.attempts.items[0].id,
  });
  expect((await mail.inbox.next()).text).toContain(id);
  expect(JSON.stringify(await slack.posted.next())).toContain(id);
  const { code, stderr } = await second.stop("SIGTERM");
  expect([code, stderr]).toEqual([0, expect.stringContaining("ASKFIRST_PUBLIC_URL is not set")]);
});

test("channels test sends a real message through each channel", async () => {
  await project();
  const { slack, mail, hook, env } = await allChannels();
  configure({ ...env, ASKFIRST_SLACK_APP_TOKEN: "xapp-test", ASKFIRST_SLACK_CHANNELS: "x=COPS" });
  expect((await ok("channels test")).split("\n")).toEqual([
    "ok      slack    check the bot token and its scopes",
    "ok      slack    check the app token",
    "ok      slack    post to COPS",
    "ok      slack    message ana@shop.example",
    "ok      email    mail ana@shop.example",
    `ok      webhook  send channel.test to ${hook.url}`,
  ]);
  expect(slack.posted.items.map(({ channel }) => channel)).toEqual(["COPS", "DUANA"]);
  expect([mail.to("ana@shop.example").length, hook.types()]).toEqual([1, ["channel.test"]]);
});

test("channels test explains each failure, and exits 1", async () => {
  await project();
  expect(await askfirst("channels test")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("No channel"),
  });
  const { slack, mail, env } = await allChannels();
  const closed = `127.0.0.1:${await freePort()}`;
  const smtp = `127.0.0.1:${mail.port}`;
  const problems = async (wrong, ...more) => {
    configure({ ...env, ASKFIRST_SLACK_CHANNELS: "", ...wrong });
    const { code, stdout } = await askfirst("channels test --json", ...more);
    expect(code).toBe(1);
    return JSON.parse(stdout)
      .flatMap(({ problem }) => problem ?? [])
      .join("\n");
  };
  const other = `whsec_${Buffer.alloc(32).toString("base64")}`;
  const cases = [
    [{ ASKFIRST_SLACK_BOT_TOKEN: "xoxb-old" }, /invalid_auth\. Check the token/],
    [{ ASKFIRST_SLACK_CHANNELS: "x=CNONE" }, /channel_not_found.*invite the app/],
    [{ ASKFIRST_SLACK_API_URL: `http://${closed}` }, /Slack cannot be reached \(ECONNREFUSED\)/],
    [{ ASKFIRST_SMTP_URL: `smtp://gate:wrong@${smtp}` }, /refused the sign-in \(535\)/],
    [{ ASKFIRST_SMTP_URL: `smtp://${smtp}` }, /refused the sign-in \(530\)/],
    [{ ASKFIRST_SMTP_URL: `smtps://${smtp}` }, /needs smtp:\/\//],
    [{ ASKFIRST_SMTP_URL: `smtp://${smtp}?requireTLS=true` }, /refused to start TLS/],
    [{ ASKFIRST_SMTP_URL: `smtp://${closed}` }, /mail server cannot be reached \(ECONNREFUSED\)/],
    [{ ASKFIRST_WEBHOOK_SECRET: other }, /answered 401\. Check that it has the same secret/],
    [{ ASKFIRST_WEBHOOK_URL: `http://${closed}` }, /Nothing listens on that port/],
  ];
  for (const [wrong, explanation] of cases) expect(await problems(wrong)).toMatch(explanation);
  slack.scopes = "chat:write,users:read";
  expect(await problems({}, "--to", "bo@shop.example")).toMatch(
    /lacks users:read\.email.*No member of the workspace/s,
  );
});

test("dead letters are counted, listed and retried, past one page", async () => {
  const { gate, refund } = await project();
  const hook = await webhookReceiver();
  hook.answer = async () => [410];
  const env = { ...hook.env, ASKFIRST_WEBHOOK_EVENTS: "action.pending" };
  const { channels } = await runChannels(coreOf(gate), env);
  await Promise.all(Array.from({ length: 130 }, (_, n) => refund(100, `c_${n}`)));
  await channels.idle();
  expect(await json("channels status")).toMatchObject([{ channel: "webhook", dead: 130 }]);
  const [{ id }] = await json("channels dead-letters");
  expect(await ok("channels dead-letters")).toMatch(new RegExp(`${id}.*answered 410`));
  for (const words of ["retry", "retry ntc_none", `retry ${id} --all`]) {
    expect((await askfirst(`channels ${words}`)).code).toBe(2);
  }

  hook.answer = async () => [204];
  await ok(`channels retry ${id}`);
  expect((await askfirst("channels retry --all")).stderr).toMatch(/^129 back in the outbox/);
  await channels.idle();
  expect(new Set(hook.accepted.items.map((event) => event.id)).size).toBe(130);
});

test("only channels off stops a channel's notices, and it is audited", async () => {
  const { gate, refund } = await project();
  const [hook, mail] = [await webhookReceiver(), await mailServer()];
  await (await runChannels(coreOf(gate), { ...hook.env, ...mail.env })).stop();
  expect((await askfirst("channels off pager")).code).toBe(2);
  await ok("channels off email");
  await refund(400);
  expect(await json("channels status")).toMatchObject([{ channel: "webhook", waiting: 1 }]);
  const changes = (await logOf(gate)).filter(({ event }) => event === "channels.configured");
  expect(changes.map(({ payload }) => payload.channels.length)).toEqual([2, 1]);
});

test("whoever leaves a role short of its quorum is told so at once", async () => {
  await project();
  await ok("people add bo@shop.example --roles finance");
  const warning = /warning: The role "finance" cannot reach its quorum/;
  expect((await askfirst("people away ana@shop.example")).stderr).toMatch(/warning: The role/);
  expect((await askfirst("people remove bo@shop.example")).stderr).toMatch(warning);
  expect((await askfirst("people away ana@shop.example --back")).stderr).not.toMatch(/warning/);
});

test("the shipped manifest is the one that the command prints", async () => {
  enterEmptyFolder();
  const shipped = JSON.parse(readFileSync(here("../../examples/slack-app-manifest.json"), "utf8"));
  expect(JSON.parse(await ok("channels slack-manifest"))).toEqual(shipped);
  expect((await askfirst("channels slack-manifest --http")).code).toBe(2);
  configure({ ASKFIRST_PUBLIC_URL: "https://gate.example/" });
  expect(JSON.parse(await ok("channels slack-manifest --http")).settings).toMatchObject({
    socket_mode_enabled: false,
    interactivity: { request_url: "https://gate.example/slack/interactions" },
  });
});

test("the example's agent exits, and a webhook wakes it after the approval", async () => {
  enterEmptyFolder();
  const example = (file) => here(`../../examples/webhook-wake/${file}`);
  cpSync(example("askfirst.yaml"), "askfirst.yaml");
  await ok("people add ana@example.com --roles finance");
  const port = String(await freePort());
  const env = {
    ASKFIRST_KEY: await ok("keys create support-bot --roles agent,executor"),
    ASKFIRST_WEBHOOK_URL: `http://127.0.0.1:${port}`,
    ASKFIRST_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32, 1).toString("base64")}`,
  };
  const { url } = await serve(env);
  const own = {
    ...env,
    ASKFIRST_URL: url,
    PORT: port,
    TSX_TSCONFIG_PATH: here("example.tsconfig.json"),
  };
  const waker = startNode(example("wake.js"), [], own);
  await waker.sees(/Listening/);
  const { stdout } = await startNode(example("ask.js"), [], own).ended;
  const [, id] = stdout.match(/^(\S+) is pending/);
  await ok(`approve ${id} --revision 1 --token`, await ok("people token ana@example.com"));
  await waker.sees(/Resuming ticket-17: /);
  expect((await waker.stop("SIGTERM")).stdout.match(/Refunded 432.18 to c_88/g)).toHaveLength(1);
});
