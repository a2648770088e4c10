import { expect, it } from "vitest";
import { resetPasskeys } from "../../src/actions/directory/passkeys.ts";
import { operator } from "../../src/people/actor.ts";
import { ANA, BO } from "../console/site.ts";
import { refusal } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { openSigningSite, policyWith } from "./desk.ts";

const codeOf = async (reply) => (await reply).body.code;

onEachStore((newStore) => {
  it("takes an assertion only for its own action, revision, site and person", async () => {
    const site = await openSigningSite(await newStore());
    const { refund, key, challenge, send, sign, ana } = site;
    const [one, other] = [await refund("c_1", 400), await refund("c_2", 400)];
    const asked = await challenge(one);
    const wrong = [
      send(other, key.answer(asked)),
      send(one, key.answer(asked, { origin: "https://elsewhere.example" })),
      send(one, key.answer(asked, { verified: false })),
      send(one, { ...key.answer(asked), at: asked.at + 1 }),
      send(one, key.answer(asked), await site.as(BO)),
    ];
    expect(await Promise.all(wrong.map(codeOf))).toEqual(wrong.map(() => "passkey_refused"));

    const args = { customer: "c_1", amount: 40 };
    const { body: edited } = await ana(`v1/actions/${one.id}/edit`, { revision: 1, args });
    expect(edited).toMatchObject({ state: "pending", votes: [], passkey: true });
    expect(await codeOf(send(one, key.answer(asked)))).toBe("stale_revision");
    expect(await codeOf(send(edited, key.answer(asked)))).toBe("passkey_refused");
    expect((await sign(edited)).body.state).toBe("approved");
    expect((await site.finish(edited)).state).toBe("succeeded");

    const old = key.answer(await challenge(other));
    site.advance(5 * 60_000);
    expect(await codeOf(send(other, old))).toBe("passkey_refused");
  });
});

it("sends every unsigned approval to the console, and takes a rejection anywhere", async () => {
  const standing = { until: "1h", calls: 5, amount: 900 };
  const site = await openSigningSite({ policy: policyWith({ passkey: true, standing }) });
  const { id, url } = await site.refund("c_1", 400, { run: "r" });
  const sentOn = { code: "passkey_required", message: expect.stringContaining(url) };
  await expect(site.bo.approve(id, { revision: 1 })).rejects.toMatchObject(sentOn);
  await expect(site.bo.preview(id, { vote: "approve", revision: 1 })).rejects.toMatchObject(sentOn);
  expect(await codeOf(site.ana(`v1/actions/${id}/approve`, { revision: 1 }))).toBe(
    "passkey_required",
  );
  const [row] = await site.bo.previewGroup({ items: [{ id, revision: 1 }] });
  expect(row.leftOut.code).toBe("passkey");
  expect((await site.ana(`actions/${id}/status`)).body.standing).toBeNull();
  expect((await site.bo.reject(id, { revision: 1 })).state).toBe("rejected");
});

it("asks again for what was approved unsigned, once the policy wants a passkey", async () => {
  const site = await openSigningSite({ policy: policyWith({}) });
  const asked = await site.refund("c_1", 400);
  await site.bo.approve(asked.id, { revision: 1 });
  await site.gate.applyPolicy(policyWith({ passkey: true }));
  expect(await refusal(site.finish(asked))).toBe("wrong_state");
  await site.gate.applyPolicy(policyWith({}));
  expect(await refusal(site.bo.approve(asked.id, { revision: 1 }))).toBe("passkey_required");
  expect((await site.sign(asked)).body.state).toBe("approved");
});

it("signs in once for each assertion, and never after a removal", async () => {
  const { request, key, admin } = await openSigningSite();
  const answer = async () => key.answer((await request("sign-in/challenge", {})).body);
  const first = await answer();
  const { headers } = await request("sign-in/passkey", first);
  const cookie = headers.get("set-cookie").split(";")[0];
  expect((await request("me", undefined, { cookie })).body.email).toBe(ANA);
  expect(await codeOf(request("sign-in/passkey", first))).toBe("passkey_refused");

  await admin.changePerson(BO, { roles: ["admin"] });
  await admin.removePerson(ANA);
  await admin.addPerson({ email: ANA, roles: ["finance"] });
  expect(await codeOf(request("sign-in/passkey", await answer()))).toBe("passkey_refused");
});

it("lets a session alone enrol no second passkey, also once the first is gone", async () => {
  const { ana, key, enrol, core } = await openSigningSite();
  expect((await enrol(ana)).reply.body.code).toBe("passkey_required");
  const second = await enrol(ana, key);
  expect((await ana("passkeys")).body.items).toMatchObject([{ id: key.id }, { id: second.id }]);
  for (const { id } of [key, second]) await ana("passkeys/remove", { id });
  expect((await enrol(ana)).reply.body.code).toBe("passkey_required");
  expect((await enrol(ana, key)).reply.body.code).toBe("passkey_refused");

  const run = (context) => resetPasskeys(context, ANA);
  await core.write({ actor: operator("default", "cli"), name: "reset", run });
  expect((await enrol(ana)).reply.status).toBe(200);
});

it("has another passkey wait for someone else under administration", async () => {
  const policy = policyWith({ passkey: true }, { administration: { approvers: "finance" } });
  const { ana, enrol, bo, refund, challenge, send } = await openSigningSite({ policy });
  const second = await enrol(ana);
  const { waits } = second.reply.body;
  const asked = await refund("c_1", 400);
  const sign = async () => send(asked, second.answer(await challenge(asked)));
  expect(await codeOf(sign())).toBe("passkey_refused");
  expect(await codeOf(ana(`v1/actions/${waits}/approve`, { revision: 1 }))).toBe("not_eligible");
  expect((await bo.approve(waits, { revision: 1 })).state).toBe("succeeded");
  expect((await sign()).body.state).toBe("approved");
});

it("ends a passkey enrolled under an invitation when the person comes in themselves", async () => {
  const site = await openSigningSite();
  const email = "cy@acme.example";
  await site.admin.addPerson({ email, roles: ["finance"] });
  const { link } = (await site.ana(`people/${email}/link`, {})).body;
  const { headers } = await site.request("sign-in", { token: /token=(\S+)/.exec(link)[1] });
  const cookie = headers.get("set-cookie").split(";")[0];
  const key = await site.enrol((path, body) => site.request(path, body, { cookie }));
  const signIn = async () =>
    site.request("sign-in/passkey", key.answer((await site.request("sign-in/challenge", {})).body));
  const kept = (await signIn()).headers.get("set-cookie").split(";")[0];

  const own = await site.as(email);
  expect(await codeOf(signIn())).toBe("passkey_refused");
  expect((await site.request("me", undefined, { cookie: kept })).status).toBe(401);
  expect((await own("passkeys")).body).toMatchObject({ items: [], next: "first" });
});
