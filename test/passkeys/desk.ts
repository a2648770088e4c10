import { expect } from "vitest";
import { definePolicy } from "../../src/index.ts";
import { ANA, openSite } from "../console/site.ts";
import { newAuthenticator } from "./authenticator.ts";

export const policyWith = (money, more) =>
  definePolicy({
    version: 1,
    classes: { money: { approvers: "finance", ...money } },
    tools: {
      refund: {
        class: "money",
        args: {
          customer: "string",
          amount: { type: "money", currency: "USD" },
          note: { type: "string", optional: true, personal: true },
          pin: { type: "string", optional: true, secret: true },
        },
        target: "customer",
      },
    },
    ...more,
  });

/** A console on which refunds need a passkey, and Ana has enrolled one. */
export async function openSigningSite(options) {
  const site = await openSite({ policy: policyWith({ passkey: true }), ...options });
  const origin = site.url.replace("127.0.0.1", "localhost");
  async function enrol(session, earlier) {
    const key = newAuthenticator(origin);
    const { body: asked } = await session("passkeys/challenge", {});
    const reply = await session("passkeys", {
      ...key.create(asked),
      proof: earlier?.answer(asked),
    });
    return { ...key, reply };
  }
  const ana = await site.as(ANA);
  const key = await enrol(ana);
  expect(key.reply.status).toBe(200);
  const challenge = async ({ id, revision }) =>
    (await ana(`actions/${id}/challenge`, { revision })).body;
  const send = ({ id, revision }, answer, as = ana) =>
    as(`actions/${id}/signed`, { revision, answer });
  const sign = async (action) => send(action, key.answer(await challenge(action)));
  const stateOf = async ({ id }) => (await site.agent.get(id)).state;
  return { ...site, origin, ana, key, enrol, challenge, send, sign, stateOf };
}
