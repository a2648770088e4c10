import { describe, expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { NoEffectError } from "../../src/client/outcome.ts";
import { inChromium, screens, signedIn } from "./browser.ts";
import { ANA, BO } from "./site.ts";

inChromium(() => {
  describe.each(screens)("$locale at $width px", (screen) => {
    const { action: a, common: c, deciding: d, lists: l, oversight: o } = words[screen.locale];
    const say = (english, portuguese) => (screen.locale === "en" ? english : portuguese);

    test("an ordinary action is read in local form and approved with one click", async () => {
      const { site, page, open, sees, press, looksRight } = await signedIn(screen);
      await site.propose("look_up", {}, { run: "r1" });
      const asked = await site.refund("c_88", 432.18, { run: "r1", rationale: "It broke." });
      await open(asked);
      await sees(say("Refund $432.18 to c_88", "Reembolsar US$ 432,18 para c_88"));
      for (const text of [say("GMT-3", "BRT"), "It broke.", a.unverified, a.run, a.why.ask])
        await sees(text);
      await looksRight();
      expect(await page.getByText('"customer"').count()).toBe(0);
      await press(a.raw);
      await sees('"customer": "c_88"');
      await press(c.close);
      await press(d.approve);
      await sees(d.outcomes.approved);
      expect((await site.finish(asked)).votes).toMatchObject([{ by: ANA, channel: "console" }]);
      await sees(d.outcomes.succeeded);
      expect(await page.getByText(d.settledMeanwhile).count()).toBe(0);
    });

    test("an email shows who really gets it, and facts show what changes", async () => {
      const { site, page, open, sees, looksRight } = await signedIn(screen);
      const bcc = '"boss@acme.example" <eve@acme.example.evil.example>';
      await open(
        await site.propose("send_email", {
          to: "cy@acme.example",
          bcc,
          subject: "Hi",
          body: "Dear Cy",
        }),
      );
      await sees("Dear Cy");
      expect(await page.locator(".email .outside").allTextContents()).toEqual([
        `eve@acme.example.evil.example${a.outside}`,
      ]);
      await looksRight();

      const facts = {
        before: { plan: "gold", region: "eu" },
        after: { plan: "free", region: "eu" },
      };
      await open(
        await site.propose("change_plan", { customer: "c_1", seats: [1, 2, 3] }, { facts }),
      );
      await sees(a.items(3, "3"));
      expect(await page.locator(".change > *").allTextContents()).toEqual([
        `${a.before}gold`,
        `${a.after}free`,
      ]);
      await looksRight();
    });

    test("a flagged action for two people needs its amount typed", async () => {
      const { site, open, sees, press, fill, looksRight } = await signedIn(screen);
      const asked = await site.refund("c_1", 6000, { confidence: 0.3 });
      await open(asked);
      await sees(say("only 30% confident", "só 30% de confiança"));
      await press(`${d.approve}…`);
      for (const [typed, problem] of [
        ["600", d.mismatch],
        [say("6,000", "6.000"), d.amountProblems.ambiguous],
      ]) {
        await fill(d.typeIt.amount, typed);
        await press(d.approve);
        await sees(problem);
      }
      await looksRight();
      await fill(d.typeIt.amount, say("6,000.00", "6.000,00"));
      await press(d.approve);
      await sees(d.obstacles.voted);
      await site.bo.approve(asked.id, { revision: 1 });
      await sees(d.outcomes.approved);
      await sees(BO);
    });

    test("an edit shows its difference and verdict before it is sent", async () => {
      const { site, page, open, sees, press, fill, looksRight } = await signedIn(screen);
      const asked = await site.refund("c_1", 2000);
      await open(asked);
      await press(d.edit);
      const attempts = [
        [say("1.234,56", "1,234.56"), d.amountProblems.ambiguous],
        ["lots", d.amountProblems.not_a_number],
        ["30000", c.faults.edit_refused],
        ["9000", d.effects.others(2)],
      ];
      for (const [typed, answer] of attempts) {
        await fill("amount (USD)", typed);
        await press(d.reviewEdit);
        await sees(answer);
      }
      await press(c.back);
      await fill("amount (USD)", say("1,234.56", "1.234,56"));
      await looksRight();
      await press(d.reviewEdit);
      await sees(d.effects.approves(0));
      expect(await page.locator(".after").textContent()).toContain(say("$1,234.56", "1.234,56"));
      expect(await site.agent.get(asked.id)).toMatchObject({ state: "pending", revision: 1 });
      await looksRight();
      await press(d.approveEdit);
      await sees(a.edited);
      const { state, args } = await site.agent.get(asked.id);
      expect({ state, args }).toEqual({
        state: "approved",
        args: { customer: "c_1", amount: 1234.56 },
      });
    });

    test("each kind of no reaches the agent, and a hold can be lifted", async () => {
      const { site, page, open, visit, sees, press, fill, looksRight } = await signedIn(screen);
      const refuse = async (customer, label, choice) => {
        const asked = await site.refund(customer, 400);
        await open(asked);
        await press(label);
        if (choice) await page.getByText(choice, { exact: true }).click();
        await fill(d.reason, `Not for ${customer}.`);
        if (choice) await looksRight();
        await press(label);
        await sees(d.outcomes.rejected);
        expect((await site.agent.get(asked.id)).message).toContain(`Not for ${customer}.`);
        return (await site.refund(customer, 40)).state;
      };
      expect(await refuse("c_1", d.reject)).toBe("blocked");
      await visit("/holds");
      await sees(o.effects.block);
      await looksRight();
      await press(o.lift);
      await press(o.lift);
      await sees(o.noHolds);
      expect((await site.refund("c_1", 40)).state).toBe("approved");
      expect(await refuse("c_2", d.reject, d.thisCall)).toBe("pending");
      expect(await refuse("c_3", d.requestChanges)).toBe("pending");
    });

    test("an action that changes or is settled while open takes no vote", async () => {
      const { site, page, open, sees, press, button } = await signedIn(screen);
      const { id } = await site.refund("c_1", 400);
      await open({ id });
      await press(d.reject);
      await site.bo.edit(id, { revision: 1, args: { customer: "c_1", amount: 900 } });
      await sees(a.changed);
      expect(await page.locator("h1").textContent()).toContain("400");
      expect((await button(d.approve).count()) + (await button(d.reject).count())).toBe(0);
      await press(a.showNew);
      await button(d.approve).waitFor();
      expect(await page.locator("h1").textContent()).toContain("900");
      await site.bo.reject(id, { revision: 2 });
      await sees(d.settledMeanwhile);
      expect(await button(d.approve).count()).toBe(0);
    });

    test("a suggestion is copied and marked done, or declined", async () => {
      const { site, page, open, sees, press, looksRight } = await signedIn(screen);
      await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
      const done = await site.propose("file_report", { text: "We found a fault." });
      await open(done);
      await press(a.copyDraft);
      await sees(c.copied);
      expect(await page.evaluate("navigator.clipboard.readText()")).toBe("We found a fault.");
      await looksRight();
      await press(d.didThis);
      expect((await site.agent.get(done.id, { wait: 30 })).state).toBe("handled");

      const declined = await site.propose("file_report", { text: "Another." });
      await open(declined);
      await press(d.decline);
      await press(d.decline);
      expect((await site.agent.get(declined.id, { wait: 30 })).state).toBe("rejected");
    });

    test("Stop aborts a running handler and freezes its run", async () => {
      const { site, visit, sees, press, fill, looksRight } = await signedIn(screen);
      await visit("/live");
      await sees(l.nothingRuns);
      const untilStopped = (_, { signal }) =>
        new Promise((_, reject) =>
          signal.addEventListener("abort", () => reject(new NoEffectError("Stopped."))),
        );
      const running = site.agent.guard("restart", untilStopped, { heartbeat: 0.1 })(
        { service: "search" },
        { run: "r1" },
      );
      await sees(c.modes.copilot);
      await looksRight();
      await press(d.stop);
      expect((await running).state).toBe("failed");
      const lookUp = async (run) => (await site.propose("look_up", {}, { run })).state;
      expect([await lookUp("r1"), await lookUp("r2")]).toEqual(["blocked", "approved"]);

      await visit("/holds");
      await press(o.unfreeze);
      await sees(o.noFreezes);
      expect(await lookUp("r1")).toBe("approved");
      await press(o.freezeAnAgent);
      await fill(o.agentName, "bot");
      await looksRight();
      await press(o.freeze);
      await sees(o.unfreeze);
      expect(await lookUp("r2")).toBe("blocked");
    });
  });
});
