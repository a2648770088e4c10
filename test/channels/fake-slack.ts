import { createHmac, randomUUID } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { WebSocketServer } from "ws";
import { listen, recording } from "./loopback.ts";

const SIGNING_SECRET = "8f742231b10e8888abcd99yyyzzz85a5";
const BURST = 3;

export function textsOf(node) {
  if (typeof node !== "object" || node === null) return [];
  if (node.type === "plain_text" || node.type === "mrkdwn") return [node];
  return Object.values(node).flatMap(textsOf);
}

export const wordsOf = ({ blocks }) =>
  textsOf(blocks)
    .map(({ text }) => text)
    .join("\n");

export const buttonsOf = ({ blocks }) =>
  blocks
    .flatMap((block) => [...(block.elements ?? []), block.accessory])
    .filter((element) => element?.type === "button");

export const labelsOf = (surface) => buttonsOf(surface).map(({ text }) => text.text);

/** The limits that Slack documents for messages and modals. */
function breaches(blocks, mostBlocks) {
  const found = blocks.length > mostBlocks ? ["too many blocks"] : [];
  const within = (what, text, most) => {
    if (text !== undefined && (text.length === 0 || text.length > most)) found.push(what);
  };
  for (const block of blocks) {
    within(block.type, block.text?.text, block.type === "header" ? 150 : 3000);
    if (block.fields) within("fields", block.fields, 10);
    for (const field of block.fields ?? []) within("field", field.text, 2000);
    if (block.type === "context") within("context", block.elements[0].text, 3000);
    within("label", block.label?.text, 2000);
    within("initial value", block.element?.initial_value, 3000);
    for (const option of block.element?.options ?? []) within("option", option.text.text, 75);
    const ids = buttonsOf({ blocks: [block] }).map(({ action_id }) => action_id);
    if (new Set(ids).size < ids.length) found.push("repeated action_id");
  }
  for (const button of buttonsOf({ blocks })) {
    within("button text", button.text.text, 75);
    within("button value", button.value, 2000);
    within("button url", button.url, 3000);
  }
  return found;
}

function viewBreaches(view) {
  const long = ["title", "submit", "close"].filter((part) => view[part]?.text.length > 24);
  const hasInput = view.blocks.some(({ type }) => type === "input");
  if (hasInput && !view.submit) long.push("inputs without submit");
  return [...long, ...breaches(view.blocks, 100)];
}

/**
 * Slack's Web API and Socket Mode on loopback. `now` is the clock of its rate limit, which is one
 * message a second in a channel, after a burst. A request past any other limit fails the test.
 */
export async function fakeSlack({ now = Date.now, burst = BURST } = {}) {
  const [calls, posted, ephemeral, sockets] = [recording(), recording(), recording(), recording()];
  const members = new Map();
  const views = new Map();
  const triggers = new Set();
  const nextFree = new Map();
  const broken = [];
  const slack = {
    channels: ["CFINANCE", "CLEADS", "COPS"],
    scopes: "chat:write,users:read,users:read.email",
    limited: 0,
    /** Awaited before each answer. */
    before: async (_method) => {},
  };
  const refuse = (error) => ({ ok: false, error });
  const checked = (found, reply) => {
    broken.push(...found);
    return found.length > 0 ? refuse("invalid_blocks") : reply();
  };
  const userReply = (user) => (user ? { user } : refuse("users_not_found"));

  const methods = {
    "auth.test": () => ({ team_id: "T1" }),
    "apps.connections.open": () => ({ url: `ws://127.0.0.1:${port}/link` }),
    "users.info": ({ user }) => userReply(members.get(user)),
    "users.lookupByEmail": ({ email }) =>
      userReply([...members.values()].find(({ profile }) => profile.email === email)),
    "chat.postMessage"(post) {
      const direct = members.has(post.channel) || members.has(post.channel.slice(1));
      if (!direct && !slack.channels.includes(post.channel)) return refuse("channel_not_found");
      const channel = members.has(post.channel) ? `D${post.channel}` : post.channel;
      const free = Math.max(nextFree.get(channel) ?? 0, now());
      if (free - now() >= burst * 1000) return { retryAfter: 1 };
      nextFree.set(channel, free + 1000);
      const unfurls = post.unfurl_links !== "false" || post.unfurl_media !== "false";
      return checked([...breaches(post.blocks, 50), ...(unfurls ? ["unfurls"] : [])], () => {
        const ts = `1700000000.${String(posted.items.length).padStart(6, "0")}`;
        posted.add({ ...post, channel, ts });
        return { channel, ts };
      });
    },
    "chat.update"({ channel, ts, text, blocks }) {
      const message = posted.items.find((each) => each.channel === channel && each.ts === ts);
      if (!message || message.deleted) return refuse("message_not_found");
      if (message.locked) return refuse("edit_window_closed");
      return checked(blocks ? breaches(blocks, 50) : ["update without blocks"], () => {
        Object.assign(message, { text, blocks });
        return {};
      });
    },
    "chat.postEphemeral": (post) => checked(breaches(post.blocks, 50), () => ephemeral.add(post)),
    "views.open"({ trigger_id, view }) {
      if (!triggers.delete(trigger_id)) return refuse("expired_trigger_id");
      return checked(viewBreaches(view), () => {
        const id = `V${views.size}`;
        views.set(id, { ...view, id });
        return { view: { id } };
      });
    },
    "views.update": ({ view_id: id, view }) =>
      views.has(id) ? checked(viewBreaches(view), () => show(id, view)) : refuse("not_found"),
  };

  function show(id, view) {
    views.set(id, { ...view, id });
  }

  const { url, port, server, stop, resume } = await listen(async (request, body, response) => {
    const method = request.url.replace("/api/", "");
    const params = Object.fromEntries(new URLSearchParams(body));
    for (const name of ["blocks", "view"]) params[name] &&= JSON.parse(params[name]);
    calls.add({ method, params });
    await slack.before(method);
    const token = method === "apps.connections.open" ? "xapp-test" : "xoxb-test";
    const known = request.headers.authorization === `Bearer ${token}`;
    const reply = known ? methods[method](params) : refuse("invalid_auth");
    if (reply?.retryAfter) {
      slack.limited++;
      return response.writeHead(429, { "retry-after": reply.retryAfter }).end();
    }
    response.writeHead(200, { "content-type": "application/json", "x-oauth-scopes": slack.scopes });
    return response.end(JSON.stringify({ ok: true, ...reply }));
  });
  new WebSocketServer({ server }).on("connection", (socket) => {
    socket.send(JSON.stringify({ type: "hello" }));
    sockets.add(socket);
  });
  onTestFinished(() => {
    for (const socket of sockets.items) socket.terminate();
    expect(broken).toEqual([]);
  });

  const event = (user) => {
    const trigger_id = randomUUID();
    triggers.add(trigger_id);
    return { user: { id: user }, trigger_id };
  };
  return Object.assign(slack, {
    ...{ calls, posted, ephemeral, sockets, stop, resume, show },
    env: {
      ASKFIRST_SLACK_API_URL: `${url}/api/`,
      ASKFIRST_SLACK_BOT_TOKEN: "xoxb-test",
      ASKFIRST_SLACK_SIGNING_SECRET: SIGNING_SECRET,
    },
    join: (id, email, more = {}) =>
      members.set(id, { id, team_id: "T1", profile: { email }, ...more }),
    in: (channel) => posted.items.filter((message) => message.channel === channel),
    modal: () => [...views.values()].at(-1),

    /** What Slack reports when a member presses a button on a message or in a modal. */
    clickOf(user, surface, actionId) {
      const button = buttonsOf(surface).find(({ action_id }) => action_id === actionId);
      expect(button, `the button ${actionId}`).toBeDefined();
      const where = surface.ts ? { channel: { id: surface.channel } } : { view: surface };
      return { type: "block_actions", ...event(user), ...where, actions: [button] };
    },

    /** What Slack reports when a form is sent. `typed` is by label. */
    submissionOf(user, view, typed = {}) {
      const inputs = view.blocks.filter(({ type }) => type === "input");
      const values = inputs.map(({ block_id, label, element }) => {
        const given = typed[label.text];
        const state = element.options
          ? { selected_option: { value: given ?? element.initial_option.value } }
          : { value: (given ?? element.initial_value)?.trim() || null };
        return [block_id, { [element.action_id]: state }];
      });
      const state = { values: Object.fromEntries(values) };
      return { type: "view_submission", ...event(user), view: { ...view, state } };
    },
  });
}

export function signed(payload, { secret = SIGNING_SECRET, skewS = 0 } = {}) {
  const body = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
  const timestamp = Math.floor(Date.now() / 1000) + skewS;
  const digest = createHmac("sha256", secret).update(`v0:${timestamp}:${body}`).digest("hex");
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": String(timestamp),
    "x-slack-signature": `v0=${digest}`,
  };
  return { method: "POST", headers, body };
}
