import { describe, expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { builtFiles, inChromium, newPage, screens, signedIn } from "./browser.ts";
import { ANA, BO, openSite } from "./site.ts";

inChromium(() => {
  test("saving a roles dialog does not bring back someone who was removed meanwhile", async () => {
    const { site, page, visit, sees, press } = await signedIn(screens[0]);
    await visit("/people");
    await page
      .locator(".row", { hasText: BO })
      .getByRole("button", { name: words.en.access.roles })
      .click();
    await site.admin.removePerson(BO);
    await press(words.en.access.save);
    await sees(words.en.common.faults.person_changed);
    expect((await site.admin.people()).map(({ email }) => email)).toEqual([ANA]);
  });

  describe.each(screens)("$locale at $width px", (screen) => {
    const {
      access: s,
      common: c,
      deciding: d,
      events: e,
      incident: i,
      lists: l,
      oversight: o,
    } = words[screen.locale];
    const say = (english, portuguese) => (screen.locale === "en" ? english : portuguese);

    test("a link survives a scanner, leads to its action, and works once", async () => {
      const site = await openSite({ files: builtFiles() });
      const asked = await site.refund("c_1", 400);
      const link = await site.link(BO, `/actions/${asked.id}`);
      for (const method of ["GET", "HEAD"])
        expect((await fetch(link, { method })).status).toBe(200);
      const scanner = await newPage(screen);
      await scanner.page.goto(link);
      await scanner.sees(s.continueAs(BO));
      await scanner.looksRight();

      const { page, press, button, sees } = await newPage(screen);
      await page.goto(link);
      await press(s.continueAs(BO));
      await button(d.approve).waitFor();
      expect(page.url()).toBe(asked.url);
      expect(await page.getByText(s.stillSignedIn(BO)).count()).toBe(0);
      await page.goto(link);
      await page.waitForURL(asked.url);
      await sees(s.stillSignedIn(BO));
      await scanner.press(s.continueAs(BO));
      await scanner.sees(s.deadLink);
      expect((await site.agent.get(asked.id)).state).toBe("pending");

      await site.admin.removePerson(BO);
      await sees(s.needLink);
    });

    test("the inbox is ordered, live and searchable, and rejects in bulk", async () => {
      const { site, page, visit, sees, press, fill, looksRight } = await signedIn(screen);
      const listed = (customers) =>
        expect
          .poll(
            async () => (await page.locator(".summary").allTextContents()).join().match(/c_\d/g),
            { timeout: 30_000 },
          )
          .toEqual(customers);
      await visit("/");
      await sees(l.allClear);
      await site.refund("c_1", 100, { urgency: "low" });
      await site.refund("c_2", 200);
      const urgent = await site.refund("c_3", 300, { urgency: "critical" });
      await listed(["c_3", "c_2", "c_1"]);
      await looksRight();

      if (screen.width < 900) await press(c.filters);
      await page.getByLabel(l.urgency).selectOption("low");
      await listed(["c_1"]);
      await page.getByLabel(l.urgency).selectOption("");
      await fill(l.search, say("refund 200.00", "reembolsar 200,00"));
      await listed(["c_2"]);
      await fill(l.search, "");
      await page.keyboard.press("Enter");
      await listed(["c_3", "c_2", "c_1"]);

      for (const key of "jjxjx") await page.keyboard.press(key);
      await press(l.rejectSelected);
      await press(l.rejectMany(2));
      await listed(["c_3"]);
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await page.locator("[aria-disabled=true]").first().waitFor({ state: "detached" });
      await page.keyboard.press("j");
      await page.keyboard.press("Enter");
      await page.locator(".bar .primary:not([aria-disabled=true])").waitFor();
      await page.keyboard.press("a");
      expect((await site.agent.get(urgent.id)).state).toBe("pending");
      await page.keyboard.press("Enter");
      await sees(d.outcomes.approved);
      await page.keyboard.press("n");
      await sees(l.allClear);
    });

    test("what is stuck is shown, and an unknown outcome is resolved", async () => {
      const { site, page, visit, sees, press, looksRight } = await signedIn(screen);
      const lost = await site.finish(await site.refund("c_1", 10), "unknown");
      await site.refund("c_2", 20);
      await site.propose("purge", { table: "carts" });
      site.advance(120_000);
      await visit("/");
      for (const text of [c.states.unknown, l.noExecutor, l.emptyRoleHint("data-owner", 1)])
        await sees(text);
      await looksRight();
      await page.getByRole("link", { name: "c_1" }).click();
      await press(d.resolve);
      await page.getByText(d.tookEffect, { exact: true }).click();
      await looksRight();
      await press(d.record);
      await sees(d.outcomes.succeeded);
      expect((await site.agent.get(lost.id)).reason.code).toBe("resolved");
      await press(i.mark);
      await press(i.mark);
      await sees(i.clear);
    });

    test("history, policy, budgets and the audit log show what the gate holds", async () => {
      const { site, page, visit, sees, press, fill, looksRight } = await signedIn(screen);
      await site.finish(await site.refund("c_1", 45));
      await site.bo.reject((await site.refund("c_2", 400)).id, {
        revision: 1,
        reason: "Too généreux.",
      });
      const shows = {
        "/history": c.states.rejected,
        "/policy": say("if amount is above $5,000.00", "se amount é maior que US$ 5.000,00"),
        "/budgets": say("$45.00 · 45%", "US$ 45,00 · 45%"),
        "/insights": "100%",
        "/audit": o.checkpointHint,
      };
      for (const [path, text] of Object.entries(shows)) {
        await visit(path);
        await sees(text);
        await looksRight();
      }
      await fill(o.searchLog, "GENEREUX");
      await page.getByText(e.names["action.succeeded"]).waitFor({ state: "detached" });
      await page.getByText(e.names["action.rejected"]).click();
      await sees('"command": "reject"');
      await site.core.database.all("UPDATE audit SET payload = '{}' WHERE seq = 3");
      await press(o.verify);
      await sees(o.broken(3));
    });

    test("an admin manages people and keys, and chooses a language", async () => {
      const { site, page, visit, sees, press, fill, looksRight } = await signedIn(screen);
      await visit("/people");
      await press(s.addPerson);
      await fill(s.email, "cy@acme.example");
      await page.getByLabel("data-owner").check();
      await looksRight();
      await press(s.add);
      const row = page.locator(".row", { hasText: "cy@acme.example" });
      await row.getByText("data-owner").waitFor();
      await row.getByRole("button", { name: s.signInLink }).click();
      const [, token] = (await page.locator(".secret").textContent()).split("#token=");
      expect((await site.request("sign-in/look", { token })).body.email).toBe("cy@acme.example");
      await press(c.close);
      await looksRight();
      await row.getByRole("button", { name: s.remove }).click();
      await press(s.remove);
      await row.waitFor({ state: "detached" });
      expect((await site.admin.people()).map(({ email }) => email)).toEqual([ANA, BO]);

      await visit("/keys");
      await press(s.createKey);
      await fill(s.name, "new-bot");
      await press(s.create);
      const headers = { authorization: `Bearer ${await page.locator(".secret").textContent()}` };
      const whoami = async () => (await fetch(`${site.url}/v1/whoami`, { headers })).status;
      expect(await whoami()).toBe(200);
      await press(c.close);
      await press(s.revoke);
      await press(s.revoke);
      await sees(s.revoked);
      expect(await whoami()).toBe(401);
      await looksRight();

      await visit("/settings");
      await looksRight();
      const other = say("pt-BR", "en");
      await page.getByLabel(s.language).selectOption(other);
      await press(words[other].access.signOut);
      await sees(s.needLink);
      expect((await site.admin.people())[0]).toMatchObject({
        locale: other,
        timeZone: "America/Sao_Paulo",
      });
    });
  });
});
