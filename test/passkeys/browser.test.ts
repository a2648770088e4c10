import { expect, test } from "vitest";
import { words } from "../../console/src/words/index.ts";
import { builtFiles, inChromium, newPage, screens } from "../console/browser.ts";
import { ANA, openSite } from "../console/site.ts";
import { policyWith } from "./desk.ts";

inChromium(() => {
  test("a person enrols a passkey, signs in with it and approves with it", async () => {
    const screen = screens[1];
    const { access, deciding, passkeys: w, common } = words[screen.locale];
    const site = await openSite({ files: builtFiles(), policy: policyWith({ passkey: true }) });
    const byName = (url) => url.replace("127.0.0.1", "localhost");
    const { page, press, sees, looksRight } = await newPage(screen);
    const devices = await page.context().newCDPSession(page);
    await devices.send("WebAuthn.enable");
    const { authenticatorId } = await devices.send("WebAuthn.addVirtualAuthenticator", {
      options: {
        ...{ protocol: "ctap2", transport: "internal" },
        ...{ hasResidentKey: true, hasUserVerification: true, isUserVerified: true },
      },
    });

    await page.goto(byName(await site.link(ANA, "/settings")));
    await press(access.continueAs(ANA));
    await press(w.add);
    await sees(w.proof);
    await looksRight();
    await press(access.signOut);
    await sees(w.signIn);

    const asked = await site.refund("c_1", 400);
    await page.goto(byName(asked.url));
    await sees(w.signIn);
    await press(w.signIn);
    await sees(w.needed);
    const verifies = (isUserVerified) =>
      devices.send("WebAuthn.setUserVerified", { authenticatorId, isUserVerified });
    await verifies(false);
    await press(deciding.approve);
    await sees(common.faults.passkey_refused);
    await verifies(true);
    await press(deciding.approve);
    await sees(deciding.outcomes.approved);
    const { tenants } = await site.gate.audit.verify();
    expect(tenants[0].signed).toEqual({ verified: 1, withArguments: 1 });
    await devices.detach();
  });
});
