import { Argument, type Command } from "commander";
import { hasStore } from "../../files/data-folder.ts";
import { giveUpLostKeys, noteKeyChange } from "../../gate/lost-keys.ts";
import { keyUses } from "../../grants/signing-key.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson, printList } from "../output.ts";
import type { Globals } from "../program.ts";
import { withStore } from "../store.ts";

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
        await noteKeyChange(core, "signing-key.rotated", kid);
      });
    });

  group
    .command("revoke")
    .description("withdraw a retired key, so that nothing it signed verifies")
    .argument("<kid>")
    .action(async (kid, _options, command) => {
      await withStore(command, async (core) => {
        core.keyring.revoke(kid);
        await noteKeyChange(core, "signing-key.revoked", kid);
      });
      note(`Revoked ${kid}.`);
    });

  group
    .command("replace-lost")
    .description("give up the keys whose files are lost; nothing that they signed will verify")
    .action(async (_options, command: Command) => {
      const { data, database } = command.optsWithGlobals<Globals>();
      const place = { data, database: database || undefined };
      const { lost, made } = await giveUpLostKeys(place);
      if (hasStore(place))
        await withStore(command, async (core) => {
          for (const key of lost)
            await noteKeyChange(core, "signing-key.revoked", key.kid, key.purpose);
          for (const kid of made) await noteKeyChange(core, "signing-key.rotated", kid);
        });
      for (const { kid, purpose } of lost) print(`Revoked the lost ${purpose} key ${kid}.`);
      for (const kid of made) print(`Made the key ${kid}.`);
      note(
        lost.length + made.length === 0
          ? "No key was lost."
          : "Copy the keys folder to every node, and take a new checkpoint.",
      );
    });
};
