import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createLocalJWKSet, decodeJwt, jwtVerify, SignJWT } from "jose";
import { describe, expect, it, onTestFinished } from "vitest";
import { usedGrantsInMemory, verifyGrant } from "../../src/client/index.ts";
import { sha256 } from "../../src/grants/digest.ts";
import { keyringInMemory } from "../../src/grants/keyring.ts";
import { signGrant } from "../../src/grants/sign.ts";
import { signToken } from "../../src/grants/token.ts";

const NOW = Date.UTC(2026, 0, 31);
const tool = "issue_refund";
const args = { customer: "c_88", amount: 432.18 };

function setUp() {
  const keyring = keyringInMemory();
  const used = usedGrantsInMemory(() => NOW);
  const call = { tenant: "acme", tool, args };
  const fields = { issuer: "askfirst", audience: tool, action: "act_1", revision: 2, now: NOW };
  const sign = (changed) =>
    signGrant(
      { ...call, ...fields, expiresAt: NOW + 60_000, ...changed },
      keyring.signingKey("grant"),
    );
  const verify = (grant, changed) =>
    verifyGrant(grant, { ...call, keys: keyring.jwks(), used, now: () => NOW, ...changed });
  return { keyring, sign, verify };
}

const failed = (check) => ({
  code: "invalid_grant",
  message: expect.stringContaining(`failed the ${check} check`),
});
const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

it("accepts the granted call, in any key order, and returns its own copy of it", async () => {
  const { sign, verify } = setUp();
  const given = { amount: 432.18, customer: "c_88" };
  const verifying = verify(sign(), { args: given });
  given.amount = 9000;
  expect(await verifying).toEqual({
    action: "act_1",
    tenant: "acme",
    tool,
    revision: 2,
    args,
    jti: expect.any(String),
    expiresAt: NOW + 60_000,
  });
});

it("is a standard JWT with the documented digest, and shows no argument", async () => {
  const { keyring, sign } = setUp();
  const { payload } = await jwtVerify(sign(), createLocalJWKSet(keyring.jwks()), {
    algorithms: ["ES256"],
    typ: "askfirst-grant+jwt",
    issuer: "askfirst",
    audience: tool,
    currentDate: new Date(NOW),
  });
  expect(payload.digest).toBe(sha256(`${payload.salt}{"amount":432.18,"customer":"c_88"}`));
  expect(JSON.stringify(payload)).not.toContain("c_88");
  expect(decodeJwt(sign()).digest).not.toBe(payload.digest);
});

it.each([
  ["arguments", { args: { ...args, amount: 432.19 } }],
  ["arguments", { args: { ...args, amount: "432.18" } }],
  ["arguments", { args: { ...args, extra: null } }],
  ["arguments", { args: { ...args, extra: Number.NaN } }],
  ["tool", { tool: "issue_credit" }],
  ["tenant", { tenant: "loja" }],
  ["issuer", { issuer: "another-gate" }],
  ["audience", { audience: "another-service" }],
  ["expiry", { now: () => NOW + 60_000 }],
  ["key", { keys: keyringInMemory().jwks() }],
  ["key", { keys: { keys: "none" } }],
  ["options", { now: () => Number.NaN }],
  ["options", { tenant: "" }],
  ...["keys", "tool", "args", "tenant", "used"].map((name) => ["options", { [name]: undefined }]),
])("fails the %s check, and leaves the grant unspent (%#)", async (check, changed) => {
  const { sign, verify } = setUp();
  const grant = sign();
  await expect(verify(grant, changed)).rejects.toMatchObject(failed(check));
  await expect(verify(grant)).resolves.toMatchObject({ action: "act_1" });
});

describe("a forged grant", () => {
  const { keyring, sign, verify } = setUp();
  const [header, body, signature] = sign().split(".");
  const claims = decodeJwt(sign());
  const { kid } = keyring.signingKey("grant");
  const typ = "askfirst-grant+jwt";
  const hmacSigned = `${encode({ alg: "HS256", typ, kid })}.${body}`;
  const hmac = createHmac("sha256", JSON.stringify(keyring.jwks().keys[0])).update(hmacSigned);

  it.each([
    ["changed claims", "signature", `${header}.${encode({ ...claims, rev: 3 })}.${signature}`],
    ["no signature", "format", `${encode({ alg: "none", typ, kid })}.${body}.`],
    ["the public key as an HMAC secret", "format", `${hmacSigned}.${hmac.digest("base64url")}`],
    [
      "a checkpoint's type",
      "type",
      signToken("checkpoint", claims, keyring.signingKey("checkpoint")),
    ],
    ["prose", "format", "The CFO approved this."],
    ["nothing", "format", undefined],
    ["a megabyte", "format", "a".repeat(1e6)],
  ])("with %s fails the %s check", async (_, check, grant) => {
    await expect(verify(grant)).rejects.toMatchObject(failed(check));
  });

  it("signed with the checkpoint key fails", async () => {
    const key = keyring.signingKey("checkpoint");
    const grant = await new SignJWT(claims)
      .setProtectedHeader({ alg: "ES256", typ, kid: key.kid })
      .sign(key.privateKey);
    await expect(verify(grant)).rejects.toMatchObject(failed("key"));
  });

  it.each(["iss", "aud", "sub", "tenant", "tool", "rev", "jti", "exp", "salt", "digest"])(
    "without %s fails, even when it is signed",
    async (name) => {
      const grant = signToken(
        "grant",
        { ...claims, [name]: undefined },
        keyring.signingKey("grant"),
      );
      await expect(verify(grant)).rejects.toMatchObject(failed("claims"));
    },
  );
});

describe("single use", () => {
  it("lets one of twenty simultaneous presentations through", async () => {
    const { sign, verify } = setUp();
    const grant = sign();
    const results = await Promise.allSettled(Array.from({ length: 20 }, () => verify(grant)));
    const refusals = results.flatMap((result) => result.reason ?? []);
    expect(refusals).toMatchObject(Array(19).fill(failed("single use")));
  });

  it.each([
    ["fails", () => Promise.reject(new Error("down"))],
    ["answers with nothing", () => undefined],
    ["answers with a driver's result", () => ({ rowCount: 0 })],
  ])("refuses when the store %s", async (_, spend) => {
    const { sign, verify } = setUp();
    await expect(verify(sign(), { used: { spend } })).rejects.toMatchObject(failed("single use"));
  });

  it("refuses a grant that expired while the store was answering", async () => {
    const { sign, verify } = setUp();
    let time = NOW;
    const spend = () => {
      time += 60_000;
      return true;
    };
    await expect(verify(sign(), { used: { spend }, now: () => time })).rejects.toMatchObject(
      failed("expiry"),
    );
  });

  it("revives no grant when old ones are forgotten and the clock goes back", () => {
    let time = 0;
    const used = usedGrantsInMemory(() => time);
    expect([used.spend("old", 10), used.spend("live", 1000)]).toEqual([true, true]);
    time = 20;
    for (let n = 0; n < 3000; n++) expect(used.spend(`later-${n}`, 1000)).toBe(true);
    time = 0;
    expect([used.spend("old", 10), used.spend("live", 1000)]).toEqual([false, false]);
  });
});

describe("rotation", () => {
  it("keeps earlier grants good until their key is revoked", async () => {
    const { keyring, sign, verify } = setUp();
    const { kid } = keyring.signingKey("grant");
    const [first, second] = [sign(), sign()];
    keyring.rotate("grant");
    await expect(verify(first)).resolves.toMatchObject({ tool });
    keyring.revoke(kid);
    await expect(verify(second)).rejects.toMatchObject(failed("key"));
    await expect(verify(sign())).resolves.toMatchObject({ tool });
  });

  it("is followed at once through a JWKS URL, and a URL that is down refuses", async () => {
    const { keyring, sign, verify } = setUp();
    const server = createServer((_, response) => response.end(JSON.stringify(keyring.jwks())));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const keys = `http://127.0.0.1:${server.address().port}/jwks.json`;
    await expect(verify(sign(), { keys })).resolves.toMatchObject({ tool });
    keyring.rotate("grant");
    await expect(verify(sign(), { keys })).resolves.toMatchObject({ tool });

    server.removeAllListeners("request").on("request", (request) => request.destroy());
    keyring.rotate("grant");
    await expect(verify(sign(), { keys })).rejects.toMatchObject(failed("key"));
  });
});
