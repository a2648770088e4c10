import { execFile } from "node:child_process";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { calculateJwkThumbprint } from "jose";
import { describe, expect, it } from "vitest";
import { openKeyring } from "../../src/files/keyring.ts";
import { keyringInMemory } from "../../src/grants/keyring.ts";
import { randomToken } from "../../src/grants/random.ts";
import { scratchFolder } from "../audit/sample-log.ts";

const fault = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe.each([
  ["in memory", keyringInMemory],
  ["in a folder", () => openKeyring(scratchFolder())],
])("a keyring %s", (_, open) => {
  it("publishes one public key for each use, named by its thumbprint", async () => {
    const [grant, checkpoint] = open().jwks().keys;
    expect(grant.kid).toBe(`grant-${await calculateJwkThumbprint(grant)}`);
    expect(checkpoint.kid).toBe(`checkpoint-${await calculateJwkThumbprint(checkpoint)}`);
    expect(grant.x).not.toBe(checkpoint.x);
    expect(Object.keys(grant).sort()).toEqual(["alg", "crv", "kid", "kty", "use", "x", "y"]);
  });

  it("retires a key on rotation, and drops it from the JWKS on revocation", () => {
    const keyring = open();
    const states = () => keyring.list().flatMap((key) => (key.use === "grant" ? key.state : []));
    const { kid } = keyring.signingKey("grant");
    const digest = keyring.keyedHash("c_88");
    expect(keyring.rotate("grant")).toBe(keyring.signingKey("grant").kid);
    expect(states()).toEqual(["retired", "active"]);
    keyring.revoke(kid);
    expect(states()).toEqual(["revoked", "active"]);
    expect(keyring.jwks().keys.map((key) => key.kid)).not.toContain(kid);
    expect(keyring.keyedHash("c_88")).toBe(digest);
    expect(open().keyedHash("c_88")).not.toBe(digest);
  });

  it("revokes neither an active key nor an unknown one", () => {
    const keyring = open();
    expect(() => keyring.revoke(keyring.signingKey("grant").kid)).toThrow(fault("wrong_state"));
    expect(() => keyring.revoke("../elsewhere")).toThrow(fault("not_found"));
    expect(() => keyring.rotate("../elsewhere")).toThrow(fault("invalid_request"));
  });
});

describe("the folder of keys", () => {
  it("is readable by its owner alone", () => {
    const folder = join(scratchFolder(), "data", "keys");
    openKeyring(folder);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
    expect(modes).toEqual([0o600, 0o600, 0o600]);
  });

  it("shows one holder's rotation and revocation to another", () => {
    const folder = scratchFolder();
    const [one, other] = [openKeyring(folder), openKeyring(folder)];
    const { kid } = other.signingKey("grant");
    const next = one.rotate("grant");
    one.revoke(kid);
    expect(other.jwks()).toEqual(one.jwks());
    expect(other.signingKey("grant").kid).toBe(next);
  });

  it("gives processes that create and rotate at once one keyring, with no key lost", async () => {
    const folder = join(scratchFolder(), "keys");
    const script = `
      import { openKeyring } from "${new URL("../../src/files/keyring.ts", import.meta.url)}";
      const keyring = openKeyring(process.argv[1]);
      const kids = Array.from({ length: 10 }, () => keyring.rotate("grant"));
      console.log(JSON.stringify({ fingerprint: keyring.fingerprint, kids }));`;
    const args = ["--import", "tsx", "--input-type=module", "-e", script, folder];
    const runs = await Promise.all(
      [1, 2, 3].map(() => promisify(execFile)(process.execPath, args)),
    );
    const keyring = openKeyring(folder);
    const published = keyring.jwks().keys.map((key) => key.kid);
    expect(published).toHaveLength(32);
    for (const { fingerprint, kids } of runs.map(({ stdout }) => JSON.parse(stdout))) {
      expect(fingerprint).toBe(keyring.fingerprint);
      expect(published).toEqual(expect.arrayContaining(kids));
    }
  });

  it.each([
    ["hash.key", (file) => rmSync(file), "hash.key is missing"],
    ["hash.key", (file) => writeFileSync(file, "abc"), "hash.key is damaged"],
    ["grant-1.pem", (file) => writeFileSync(file, ""), "grant-1.pem is not a P-256 private key"],
  ])("never replaces a lost or damaged %s (%#)", (name, damage, text) => {
    const folder = scratchFolder();
    openKeyring(folder);
    damage(join(folder, name));
    expect(() => openKeyring(folder)).toThrow(fault("wrong_keys", text));
  });
});

it("hands out no random token twice as its pool refills", () => {
  const tokens = Array.from({ length: 2000 }, randomToken);
  expect(new Set(tokens).size).toBe(2000);
  expect(tokens.filter((token) => !/^[\w-]{22}$/.test(token))).toEqual([]);
});
