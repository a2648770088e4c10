import { expect, test } from "vitest";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { definePolicy } from "../../src/index.ts";
import { inChromium, screens, signedIn } from "../console/browser.ts";
import { policy as file } from "../console/site.ts";

inChromium(() => {
  test("an admin weighs and approves a looser policy, rolls it back, and asks for a person", async () => {
    const { document } = await loadPolicy(file);
    const first = { ...document, administration: { approvers: "admin" } };
    const { site, page, open, visit, sees, press, fill, button, looksRight } = await signedIn(
      screens[0],
      { policy: definePolicy(first) },
    );
    await site.admin.addPerson({ email: "max@acme.example", roles: ["admin"] });
    const max = site.gate.reviewer(await site.gate.token("max@acme.example"));
    await site.propose("lookup_zip", { zip: "1" });
    const incident = await site.finish(await site.refund("c_1", 40));
    await site.admin.markIncident(incident.id);
    const looser = { ...first, tools: { ...document.tools, lookup_zip: { class: "read" } } };
    const { pending } = await max.putPolicy({ document: looser, reason: "<b>Needed</b>" });

    await open(pending);
    await sees("lookup_zip: 1 would run unattended, and not be blocked.");
    await sees("Reason given: <b>Needed</b>");
    expect(await button("Edit").count()).toBe(0);
    await looksRight();
    await press("Approve");
    await sees("the gate has applied it");

    await visit("/policy");
    await sees('Tool lookup_zip was added: {"class":"read"}');
    await sees("approved by ana@acme.example");
    await sees("Incidents: 1.");
    await press("Roll back to this");
    await press("Roll back to this");
    await sees("Tool lookup_zip was removed");
    await looksRight();

    await visit("/people");
    await press("Add a person");
    await fill("Email", "cy@acme.example");
    await page.getByRole("dialog").getByText("finance", { exact: true }).click();
    await press("Add");
    await sees("Not applied yet");
    await page.getByRole("link", { name: "Give cy@acme.example the roles: finance" }).click();
    await sees("This change is your own");
    await press("Withdraw");
    await sees("It was cancelled.");
  });
});
