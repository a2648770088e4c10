import { expect, test } from "vitest";
import { readChannelsConfig } from "../../src/channels/config.ts";

const KEY = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
const slack = { SLACK_BOT_TOKEN: "xoxb-s3cret", SLACK_SIGNING_SECRET: "s3cret" };
const hook = { WEBHOOK_URL: "http://127.0.0.1/s3cret", WEBHOOK_SECRET: KEY };
const mail = { SMTP_URL: "smtp://u:s3cret@127.0.0.1", MAIL_FROM: "gate@example.com" };

const read = (variables) =>
  readChannelsConfig(
    Object.fromEntries(
      Object.entries(variables).map(([name, value]) => [`ASKFIRST_${name}`, value]),
    ),
  );

test("empty variables configure nothing", () => {
  expect(read({ SLACK_BOT_TOKEN: "", SMTP_URL: " ", WEBHOOK_URL: '""' })).toEqual({});
});

test("quotes, spaces and line ends from an environment file change nothing", () => {
  const clean = { ...slack, ...hook, ...mail, SLACK_CHANNELS: "finance=C01,loja/on call=#ops" };
  const saved = Object.entries({
    ...clean,
    SLACK_CHANNELS: "finance = C01 ,\n loja / on call=#ops,",
  });
  expect(read(Object.fromEntries(saved.map(([name, value]) => [name, `"${value}"\r`])))).toEqual(
    read(clean),
  );
  expect(read(clean).slack.channels).toEqual([
    { tenant: "default", role: "finance", channel: "C01" },
    { tenant: "loja", role: "on call", channel: "#ops" },
  ]);
});

test.each([
  [{ SLACK_APP_TOKEN: "xapp-s3cret" }, "ASKFIRST_SLACK_BOT_TOKEN is not"],
  [{ SLACK_BOT_TOKEN: "xoxb-s3cret" }, "no click would arrive"],
  [{ ...slack, SLACK_BOT_TOKEN: "xapp-s3cret" }, "must start with xoxb-"],
  [{ ...slack, SLACK_APP_TOKEN: "xoxb-s3cret" }, "must start with xapp-"],
  [{ ...slack, SLACK_CHANNELS: "#finance" }, "ROLE=CHANNEL"],
  [{ ...slack, SLACK_CHANNELS: "a=C1,default/a=C2" }, '"a" twice'],
  [{ ...mail, MAIL_FROM: "" }, "ASKFIRST_MAIL_FROM must be one address"],
  [{ ...mail, MAIL_FROM: "a@example.com, b@example.com" }, "must be one address"],
  [{ ...mail, SMTP_URL: "127.0.0.1:587" }, "smtps:// or smtp://"],
  [{ ...mail, SMTP_URL: "smtp://u:s3cret/x@127.0.0.1" }, "percent-encoded"],
  [{ ...mail, SMTP_URL: "smtp://u:123/s3cret@127.0.0.1" }, "percent-encoded"],
  [{ MAIL_FROM: "a@example.com" }, "ASKFIRST_SMTP_URL is not"],
  [{ ...hook, WEBHOOK_SECRET: "" }, "ASKFIRST_WEBHOOK_SECRET must be whsec_"],
  [{ ...hook, WEBHOOK_SECRET: "whsec_s3cret" }, "24 or more bytes"],
  [{ ...hook, WEBHOOK_URL: "https://u:s3cret@127.0.0.1" }, "user or password"],
  [{ ...hook, WEBHOOK_EVENTS: "action.aproved" }, '"action.aproved", which is not one of'],
  [{ ...hook, WEBHOOK_CHECKPOINT_EVERY: "60" }, "such as 15m"],
  [{ SHOW_PERSONAL: "true" }, "not one of slack, email, webhook"],
  [{ SIGN_IN_LINKS: "false" }, "not one of on, off"],
])("%j is refused with its cause, and no secret is repeated", (variables, cause) => {
  expect(() => read(variables)).toThrow(cause);
  expect(() => read(variables)).not.toThrow("s3cret");
});
