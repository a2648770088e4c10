import addresses from "email-addresses";
import { appealEvents } from "../actions/appeal-record.ts";
import { channelNames } from "../actions/notice.ts";
import { states } from "../actions/state.ts";
import { AskfirstError } from "../fault.ts";
import { quote } from "../json/quote.ts";
import { DEFAULT_TENANT } from "../people/actor.ts";
import { parseDuration } from "../policy/read/duration.ts";

/** Every event in an action's life that a channel can tell of. */
export const actionEvents = [
  ...states,
  "observed",
  "voted",
  "edited",
  "redecided",
  "reminded",
  "escalated",
  "contradicted",
].map((name) => `action.${name}`);

export const CHECKPOINT = "audit.checkpoint";

export interface SlackConfig {
  botToken: string;
  signingSecret: string | undefined;
  appToken: string | undefined;
  apiUrl: string | undefined;
  /** A role with no entry is reached by direct message. */
  channels: readonly { tenant: string; role: string; channel: string }[];
  personal: boolean;
  signInLinks: boolean;
}

export interface EmailConfig {
  url: URL;
  from: { name: string; address: string };
  personal: boolean;
  signInLinks: boolean;
}

export interface WebhookConfig {
  url: URL;
  /** Several while the secret is being rotated. */
  keys: readonly Buffer[];
  events: readonly string[];
  checkpointEvery: number;
  personal: boolean;
}

export interface ChannelsConfig {
  slack?: SlackConfig | undefined;
  email?: EmailConfig | undefined;
  webhook?: WebhookConfig | undefined;
}

type Variables = Record<string, string | undefined>;
type Read = (name: string) => string | undefined;

const SHORTEST_KEY_BYTES = 24;

/** Destinations come from here and nowhere else. A message never repeats a value that is a secret. */
export function readChannelsConfig(variables: Variables): ChannelsConfig {
  // `docker run --env-file` keeps the quotes that a shell would remove.
  const read: Read = (name) =>
    variables[`ASKFIRST_${name}`]?.trim().replace(/^(["'])(.*)\1$/s, "$2") || undefined;
  const personal = choices(read, "SHOW_PERSONAL", channelNames) ?? [];
  const signInLinks = !choices(read, "SIGN_IN_LINKS", ["on", "off"])?.includes("off");
  const slack = slackFrom(read);
  const email = emailFrom(read);
  const webhook = webhookFrom(read);
  return {
    slack: slack && { ...slack, signInLinks, personal: personal.includes("slack") },
    email: email && { ...email, signInLinks, personal: personal.includes("email") },
    webhook: webhook && { ...webhook, personal: personal.includes("webhook") },
  };
}

function slackFrom(read: Read) {
  const others = ["SLACK_SIGNING_SECRET", "SLACK_APP_TOKEN", "SLACK_CHANNELS"];
  const botToken = leading(read, "SLACK_BOT_TOKEN", others);
  if (botToken === undefined) return undefined;
  const [signingSecret, appToken, channels] = others.map(read);
  if (!botToken.startsWith("xoxb-")) throw wrong("SLACK_BOT_TOKEN", "must start with xoxb-");
  if (appToken?.startsWith("xapp-") === false) {
    throw wrong("SLACK_APP_TOKEN", "must start with xapp-");
  }
  if (!signingSecret && !appToken) {
    throw wrong(
      "SLACK_BOT_TOKEN",
      "needs ASKFIRST_SLACK_APP_TOKEN or ASKFIRST_SLACK_SIGNING_SECRET, or no click would arrive",
    );
  }
  const apiUrl = urlFrom(read, "SLACK_API_URL", ["https", "http"])?.href;
  return { botToken, signingSecret, appToken, apiUrl, channels: slackChannels(channels ?? "") };
}

function slackChannels(text: string): SlackConfig["channels"] {
  const seen = new Set<string>();
  return listOf(text, /[,\n]/).map((entry) => {
    const [, tenant = DEFAULT_TENANT, role, channel] =
      /^(?:(.+?)\s*\/\s*)?([^/=]+?)\s*=\s*([CG][A-Z\d]+|#[^\s=]+)$/.exec(entry) ?? [];
    if (role === undefined || channel === undefined) {
      const form = "ROLE=CHANNEL or TENANT/ROLE=CHANNEL, with a channel's id or #name";
      throw wrong("SLACK_CHANNELS", `has ${quote(entry)}, which is not ${form}`);
    }
    if (seen.has(`${tenant}/${role}`)) throw wrong("SLACK_CHANNELS", `has ${quote(role)} twice`);
    seen.add(`${tenant}/${role}`);
    return { tenant, role, channel };
  });
}

function emailFrom(read: Read) {
  leading(read, "SMTP_URL", ["MAIL_FROM"]);
  const url = urlFrom(read, "SMTP_URL", ["smtps", "smtp"]);
  if (!url) return undefined;
  const from = addresses.parseOneAddress({ input: read("MAIL_FROM") ?? "", rfc6532: true });
  if (from?.type !== "mailbox") {
    throw wrong("MAIL_FROM", "must be one address, such as Approvals <approvals@example.com>");
  }
  return { url, from: { name: from.name ?? "askfirst", address: from.address } };
}

function webhookFrom(read: Read) {
  leading(read, "WEBHOOK_URL", ["WEBHOOK_SECRET", "WEBHOOK_EVENTS"]);
  const url = urlFrom(read, "WEBHOOK_URL", ["https", "http"]);
  if (!url) return undefined;
  if (url.username || url.password) {
    throw wrong("WEBHOOK_URL", "must not hold a user or password; the signature proves the sender");
  }
  const secrets = listOf(read("WEBHOOK_SECRET") ?? "").map((each) => each.replace(/^whsec_/, ""));
  const isKey = (secret: string) =>
    /^[A-Za-z\d+/]+={0,2}$/.test(secret) &&
    Buffer.byteLength(secret, "base64") >= SHORTEST_KEY_BYTES;
  if (secrets.length === 0 || !secrets.every(isKey)) {
    const how = 'Make one with: echo "whsec_$(openssl rand -base64 32)"';
    const form = `whsec_ and ${SHORTEST_KEY_BYTES} or more bytes in base64`;
    throw wrong("WEBHOOK_SECRET", `must be ${form}. ${how}`, "");
  }
  const checkpointEvery = parseDuration(read("WEBHOOK_CHECKPOINT_EVERY") ?? "1h") ?? 0;
  if (checkpointEvery < 60_000) {
    throw wrong("WEBHOOK_CHECKPOINT_EVERY", "must be a minute or more, such as 15m");
  }
  const all = [...actionEvents, ...appealEvents, CHECKPOINT];
  const keys = secrets.map((secret) => Buffer.from(secret, "base64"));
  return { url, keys, checkpointEvery, events: choices(read, "WEBHOOK_EVENTS", all) ?? all };
}

/** The variable that turns a channel on. Half a channel is a mistake, not a channel left off. */
function leading(read: Read, name: string, others: readonly string[]): string | undefined {
  const stray = others.find(read);
  if (stray && !read(name)) throw wrong(stray, `is set, but ASKFIRST_${name} is not`);
  return read(name);
}

function urlFrom(read: Read, name: string, schemes: readonly string[]): URL | undefined {
  const text = read(name);
  if (text === undefined) return undefined;
  const url = URL.parse(text);
  // A bare / or # in a password ends the host early, and the user's name would be taken for it.
  const isCutShort = name === "SMTP_URL" && text.includes("@") && !url?.username;
  if (url?.hostname && !isCutShort && schemes.includes(url.protocol.slice(0, -1))) return url;
  const starts = schemes.map((scheme) => `${scheme}://`).join(" or ");
  throw wrong(name, `must be a URL that starts with ${starts}, with any password percent-encoded`);
}

function choices(read: Read, name: string, known: readonly string[]): string[] | undefined {
  const text = read(name);
  const chosen = text === undefined ? undefined : listOf(text.toLowerCase());
  const unknown = chosen?.find((choice) => !known.includes(choice));
  if (unknown === undefined) return chosen;
  throw wrong(name, `has ${quote(unknown)}, which is not one of ${known.join(", ")}`);
}

function listOf(text: string, separator = /[,\s]/): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

function wrong(name: string, problem: string, end = "."): AskfirstError {
  return new AskfirstError("invalid_request", `ASKFIRST_${name} ${problem}${end}`);
}
