import { randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";
import { Webhook } from "standardwebhooks";
import { onTestFinished } from "vitest";

/** A list that a test can wait on. */
export function recording() {
  const added = new EventEmitter();
  const items = [];
  return {
    items,
    add(item) {
      items.push(item);
      added.emit("item");
    },
    async next(matches = (_item) => true) {
      while (!items.some(matches)) await once(added, "item");
      return items.find(matches);
    },
  };
}

export async function listen(handle) {
  const server = createServer(async (request, response) => {
    await handle(request, await text(request), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const stop = () => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  };
  onTestFinished(stop);
  const resume = () => once(server.listen(port, "127.0.0.1"), "listening");
  return { server, port, url: `http://127.0.0.1:${port}`, stop, resume };
}

/** Takes only what the official verifier accepts. Set `answer` to refuse or to stall. */
export async function webhookReceiver() {
  const secret = `whsec_${randomBytes(32).toString("base64")}`;
  const attempts = recording();
  const accepted = recording();
  const receiver = { answer: async (_event) => [204] };
  const { url, stop, resume } = await listen(async (request, body, response) => {
    const { headers } = request;
    let event = null;
    try {
      event = { ...new Webhook(secret).verify(body, headers), id: headers["webhook-id"] };
    } catch {
      return response.writeHead(401).end();
    }
    attempts.add({ ...event, path: request.url, body, headers });
    const [status, more] = await receiver.answer(event);
    if (status < 300) accepted.add(event);
    return response.writeHead(status, more).end();
  });
  const env = { ASKFIRST_WEBHOOK_URL: `${url}/hook`, ASKFIRST_WEBHOOK_SECRET: secret };
  const types = () => accepted.items.map(({ type }) => type);
  return Object.assign(receiver, { env, url, secret, attempts, accepted, types, stop, resume });
}

const smtpError = (responseCode, message) => Object.assign(new Error(message), { responseCode });

/**
 * A real SMTP server. Set `refuse` to give an address a reply code, and `down` to take no mail.
 * It answers a message when `beforeReply` resolves.
 */
export async function mailServer() {
  const inbox = recording();
  const state = { refuse: {}, down: false, beforeReply: async () => {} };
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onConnect: (_session, done) => done(state.down ? smtpError(421, "Down") : null),
    onAuth: ({ username, password }, _session, done) =>
      password === "p@ss/word" ? done(null, { user: username }) : done(smtpError(535, "No")),
    onRcptTo({ address }, _session, done) {
      const code = state.refuse[address];
      done(code ? smtpError(code, `${address} is refused`) : null);
    },
    async onData(stream, { envelope }, done) {
      const raw = await text(stream);
      const mail = await simpleParser(raw);
      inbox.add({ ...mail, raw, envelopeTo: envelope.rcptTo.map(({ address }) => address) });
      await state.beforeReply();
      done();
    },
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // A sender that is killed or closed drops its connection, which the server reports.
  server.on("error", () => {});
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const { port } = server.server.address();
  const env = {
    ASKFIRST_SMTP_URL: `smtp://gate:p%40ss%2Fword@127.0.0.1:${port}`,
    ASKFIRST_MAIL_FROM: "Approvals <approvals@example.com>",
  };
  const to = (address) => inbox.items.filter(({ envelopeTo }) => envelopeTo.includes(address));
  return Object.assign(state, { env, port, inbox, to, connections: () => server.connections.size });
}
