import { Argument } from "commander";
import type { AuditEvent } from "../actions/event.ts";
import { AskfirstError, messageOf } from "../fault.ts";
import { noteEverywhere } from "../gate/closed-store.ts";
import type { Core } from "../gate/core.ts";
import { keyUses } from "../grants/signing-key.ts";
import type { Define } from "./commands.ts";
import { note, print, printJson, printList } from "./output.ts";
import { withStore } from "./store.ts";

export const signingKeys: Define = (group) => {
  group
    .command("list")
    .description("list the keys that sign grants and checkpoints")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withStore(command, async ({ keyring }) => keyring.list());
      printList(all, json, "There are no keys.", ({ kid, use, state }) => ({ kid, use, state }));
    });

  group
    .command("jwks")
    .description("print the public keys, for a verifier")
    .action(async (_options, command) => {
      printJson(await withStore(command, async ({ keyring }) => keyring.jwks()));
    });

  group
    .command("rotate")
    .description("sign with a new key and print its id; the old one still verifies")
    .addArgument(new Argument("<use>", "what the key signs").choices(keyUses))
    .action(async (use, _options, command) => {
      await withStore(command, async (core) => {
        const kid = core.keyring.rotate(use);
        print(kid);
        await record(core, "signing-key.rotated", kid);
      });
    });

  group
    .command("revoke")
    .description("withdraw a retired key, so that nothing it signed verifies")
    .argument("<kid>")
    .action(async (kid, _options, command) => {
      await withStore(command, async (core) => {
        core.keyring.revoke(kid);
        await record(core, "signing-key.revoked", kid);
      });
      note(`Revoked ${kid}.`);
    });
};

/** The keys are files, so no transaction covers both. A leaked key must go even if the log fails. */
async function record(core: Core, event: AuditEvent, kid: string): Promise<void> {
  const use = core.keyring.list().find((key) => key.kid === kid)?.use;
  await noteEverywhere(core, event, { kid, use }).catch((cause) => {
    const message = `The keys were changed, but not every log says so: ${messageOf(cause)}`;
    throw new AskfirstError("store_unavailable", message, { cause });
  });
}
