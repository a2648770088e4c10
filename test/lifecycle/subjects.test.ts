import { expect, it } from "vitest";
import { normalName } from "../../src/people/person.ts";
import { linesOf } from "../appeals/desk.ts";
import { askfirst, project } from "../cli/shell.ts";
import { deskPolicy, openDesk, refusal } from "../support/desk.ts";

it.each([
  ["ana@bücher.example", "ana@bücher.example"],
  ["ana@bücher.example", "Ana <ANA@XN--BCHER-KVA.example>"],
  ["ana@xn--bcher-kva.example", "ana@bu\u0308cher.example"],
  ["ana@straße.example", "ana@straße.example"],
])("finds mail to %s under the subject %s", async (to, subject) => {
  const { gate, propose } = await openDesk();
  const mail = await propose("email", { to, body: "Your results" });
  await propose("email", { to: "ana@bucher.example", body: "Not hers" });
  const pack = (await linesOf(gate.evidence({ subject }))).join();
  expect(pack).toContain("Your results");
  expect(pack).not.toContain("Not hers");
  expect(await gate.erase({ subject })).toMatchObject({ actions: [mail.id], mentions: [] });
});

it("finds a URL target as it was proposed", async () => {
  const policy = deskPolicy(({ tools }) => {
    tools.post = { class: "write-external", args: { url: "url" }, target: "url" };
  });
  const { gate, propose } = await openDesk({ policy });
  const { id } = await propose("post", { url: "https://maria.example" });
  expect((await gate.erase({ subject: "https://maria.example" })).actions).toEqual([id]);
});

it("reports a subject who is named in a link as a mention", async () => {
  const { gate, refund } = await openDesk();
  const { id } = await refund(400, "c_1", { rationale: "See /u?e=Zoe%40client.example&x=1" });
  expect((await gate.erase({ subject: "zoe@client.example" })).mentions).toEqual([id]);
});

it.each([
  ["123.456.789-09", "12345678909"],
  ["+55 11 91234-5678", "+5511912345678"],
  ["josé da silva", "Jose  da Silva"],
  ["maria@client.example", "mailto:maria@client.example"],
  ["maria@client.example", "Souza, Maria <maria@client.example>"],
])("leaves %s, and names it as similar to %s", async (stored, subject) => {
  const { gate, refund } = await openDesk();
  await refund(400, stored);
  await refund(400, `${stored}1`);
  expect(await gate.erase({ subject })).toMatchObject({ actions: [], similar: [stored] });
});

it("lets nobody approve what was done for them under their domain's other spelling", async () => {
  const { gate, refund, approve } = await openDesk();
  const eva = await gate.person("eva@bücher.example", ["finance"]);
  const action = await refund(400, "c_1", { user: "eva@xn--bcher-kva.example" });
  expect(await refusal(approve(action, eva))).toBe("not_eligible");
});

it.each(["ana@xn--strae-oqa.example", "ana@xn--shop-.example", "ana@xn--.example"])(
  "does not turn %s into an address at another domain",
  (address) => expect(normalName(address)).toBe(address),
);

it("says on the command line when a subject matches nothing, or nearly", async () => {
  const { refund } = await project();
  await refund(400, "123.456.789-09");
  expect((await askfirst("erase --subject c_0")).stderr).toContain('No action names "c_0"');
  expect((await askfirst("erase --subject 12345678909")).stderr).toContain(
    'Spelt almost the same, and left: "123.456.789-09"',
  );
});

it.each(["erase", "evidence export"])("refuses a second subject for %s", async (command) => {
  await project();
  const { code, stderr } = await askfirst(`${command} --subject c_88 --subject c_99`);
  expect(code).toBe(2);
  expect(stderr).toContain("one subject at a time");
});
