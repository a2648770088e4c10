import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { entryHash } from "../../src/audit/entry.ts";
import { verifyExport } from "../../src/files/read-export.ts";
import { keyringInMemory } from "../../src/grants/keyring.ts";
import { signToken } from "../../src/grants/token.ts";
import { chain, checkpointOf, keyring, linesOf, saved } from "./sample-log.ts";

const records = chain(12);
const lines = linesOf(records);
const head = checkpointOf(records[11]);

function verify(log, checkpoints = [head], keys = keyring.jwks()) {
  const checkpointFiles = checkpoints.length > 0 ? [saved(checkpoints.join("\n"))] : [];
  return verifyExport(saved(`${log.join("\n")}\n`), { checkpointFiles, keys });
}

const withLine = (seq, change) =>
  lines.with(seq - 1, JSON.stringify({ ...JSON.parse(lines[seq - 1]), ...change }));

const failure = (place, text) => ({ ok: false, ...place, message: expect.stringContaining(text) });

it("verifies a sound log, and says how far a checkpoint covers it", async () => {
  expect(await verify(lines, [checkpointOf(records[8]), checkpointOf(records[2])])).toEqual({
    ok: true,
    tenants: [
      {
        tenant: "acme",
        entries: 12,
        erased: 0,
        withheld: 0,
        checkpointed: 9,
        head: { seq: 12, hash: records[11].entry.hash },
      },
    ],
  });
});

describe("altering", () => {
  it.each([
    ["at", "2020-01-01T00:00:00.000Z"],
    ["event", "action.approved"],
    ["action", null],
    ["actor", "someone-else"],
    ["tenant", "other"],
    ["seq", 50],
    ["seal", "x"],
    ["commitment", "x"],
    ["prev", "x"],
    ["hash", "x"],
    ["salt", "x"],
    ["payload", { amount: 9000 }],
  ])("an entry's %s fails at that line", async (member, value) => {
    const report = await verify(withLine(5, { [member]: value }));
    expect(report).toMatchObject(failure({ line: 5 }, "was altered"));
  });

  it("an entry and its hash fails where the next one no longer follows", async () => {
    const hash = entryHash({ ...records[4].entry, actor: "x" });
    expect(await verify(withLine(5, { actor: "x", hash }))).toMatchObject(
      failure({ seq: 6, line: 6 }, "entry 6 does not follow from entry 5"),
    );
  });

  it("an entry and every later hash fails between the checkpoints around it", async () => {
    const rewritten = chain(12, { earlier: records.slice(0, 5), payloadOf: () => ({}) });
    expect(await verify(linesOf(rewritten), [checkpointOf(records[3]), head])).toMatchObject(
      failure({ seq: 12 }, "somewhere from entry 5 to entry 12"),
    );
  });

  it("a line by adding a member that no hash covers fails", async () => {
    expect(await verify(withLine(5, { approvedBy: "cfo" }))).toMatchObject(
      failure({ line: 5 }, 'unknown member "approvedBy"'),
    );
  });

  it("a line by giving a member twice fails", async () => {
    const twice = lines.with(4, lines[4].replace("{", '{"event":"action.approved",'));
    expect(await verify(twice)).toMatchObject(failure({ line: 5 }, 'duplicate key "event"'));
  });

  it("any one character fails at that line", async () => {
    const changes = fc.tuple(fc.nat(11), fc.nat(), fc.constantFrom(..."7xQ{:"));
    await fc.assert(
      fc.asyncProperty(changes, async ([index, place, put]) => {
        const line = [...lines[index]];
        fc.pre(line[place % line.length] !== put);
        const changed = line.with(place % line.length, put).join("");
        expect(await verify(lines.with(index, changed), [])).toMatchObject({ line: index + 1 });
      }),
      { seed: 3, numRuns: 200 },
    );
  });
});

it.each([
  ["removing the first", lines.slice(1), { seq: 1, line: 1 }, "entry 1 is missing"],
  ["removing three", lines.toSpliced(4, 3), { seq: 5, line: 5 }, "entries 5 to 7 are missing"],
  ["swapping two", lines.toSpliced(4, 2, lines[5], lines[4]), { seq: 5, line: 5 }, "out of order"],
  ["repeating one", lines.toSpliced(4, 0, lines[3]), { seq: 4, line: 5 }, "entry 4 is repeated"],
  ["dropping the last five", lines.slice(0, 7), { seq: 8 }, "entries 8 to 12 are missing"],
  ["dropping them all", [], { seq: 1 }, "the log has none of its entries"],
  ["cutting the last line", lines.with(11, lines[11].slice(0, 90)), { line: 12 }, "Invalid JSON"],
])("%s fails and names the place", async (_, log, place, text) => {
  expect(await verify(log)).toMatchObject(failure(place, text));
});

it("without a checkpoint, says that nothing vouches for a shortened log", async () => {
  const report = await verify(lines.slice(0, 7), []);
  expect(report.tenants).toMatchObject([{ entries: 7, checkpointed: 0 }]);
});

describe("erased and withheld payloads", () => {
  const hidden = records
    .with(2, { ...records[2], disclosure: "erased" })
    .with(3, { ...records[3], disclosure: "withheld" })
    .with(11, { ...records[11], disclosure: "erased" });

  it("verify against the earlier checkpoint, and are counted", async () => {
    const report = await verify(linesOf(hidden));
    expect(report.tenants).toMatchObject([{ erased: 2, withheld: 1, checkpointed: 12 }]);
    expect(linesOf(hidden)[2]).not.toMatch(/José|salt/);
  });

  it("leave the rest of the entry protected", async () => {
    const altered = withLine(3, { payload: "erased", salt: undefined, actor: "x" });
    expect(await verify(altered)).toMatchObject(failure({ seq: 3 }, "was altered"));
  });
});

describe("tenants", () => {
  const other = chain(3, { tenant: "loja" });

  it("each have a chain, and their lines may be mixed", async () => {
    const mixed = lines.flatMap((line, index) => [line, ...linesOf(other.slice(index, index + 1))]);
    expect((await verify(mixed, [head, checkpointOf(other[2])])).tenants).toMatchObject([
      { tenant: "acme", checkpointed: 12 },
      { tenant: "loja", checkpointed: 3 },
    ]);
  });

  it("cannot vanish from under their checkpoint", async () => {
    expect(await verify(lines, [head, checkpointOf(other[2])])).toMatchObject(
      failure({ tenant: "loja", seq: 1 }, "entries 1 to 3 are missing"),
    );
  });
});

describe("a checkpoint", () => {
  it("from another gate fails", async () => {
    const foreign = checkpointOf(records[11], keyringInMemory());
    expect(await verify(lines, [foreign])).toMatchObject(failure({}, "is not in the JWKS"));
  });

  it("that was moved back to fit a shortened log fails", async () => {
    const moved = head.split(".").with(1, checkpointOf(records[6]).split(".")[1]).join(".");
    expect(await verify(lines.slice(0, 7), [moved])).toMatchObject(failure({}, "signature"));
  });

  it("signed with the grant key fails", async () => {
    const claims = JSON.parse(Buffer.from(head.split(".")[1], "base64url").toString());
    const token = signToken("grant", claims, keyring.signingKey("grant"));
    expect(await verify(lines, [token])).toMatchObject(failure({}, "askfirst-checkpoint+jwt"));
  });

  it("outlives a rotation, but not the revocation of its key", async () => {
    const keys = keyringInMemory();
    const { kid } = keys.signingKey("checkpoint");
    const old = checkpointOf(records[11], keys);
    keys.rotate("checkpoint");
    expect((await verify(lines, [old], keys.jwks())).ok).toBe(true);
    keys.revoke(kid);
    expect(await verify(lines, [old], keys.jwks())).toMatchObject(failure({}, "revoked"));
  });
});
