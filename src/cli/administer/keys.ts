import { check } from "../../actions/inputs.ts";
import { AskfirstError } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import { type KeyRole, keyRoles } from "../../people/actor.ts";
import { keyInput } from "../../people/inputs.ts";
import { withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { note, print, printList } from "../output.ts";
import { commaList } from "../values.ts";
import { noteWaiting, overrideOption } from "./waiting.ts";

export const keys: Define = (group) => {
  withAccessOptions(group.command("create"))
    .description("make a key and print it, the only time that it is shown")
    .argument("<name>", "the agent's or executor's name")
    .requiredOption("--roles <list>", `some of ${keyRoles.join(", ")}`, commaList)
    .option("--tools <list>", "the only tools that it may execute", commaList)
    .addOption(overrideOption())
    .action(async (name, { roles, tools }, command) => {
      const wrong = roles.find((role: KeyRole) => !keyRoles.includes(role));
      if (wrong !== undefined) {
        const problem = `A key has no role ${quote(wrong)}. Its roles are ${keyRoles.join(", ")}.`;
        throw new AskfirstError("invalid_request", problem);
      }
      const input = check(keyInput, { name, roles, tools });
      const access = { administers: true, create: true };
      const { key, pending } = await withApi(command, (api) => api.createKey(input), access);
      print(key);
      if (!pending) return;
      noteWaiting(pending);
      note("Keep the key. It works once that is approved.");
    });

  withAccessOptions(group.command("list"))
    .description("list the keys, without their secrets")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withApi(command, (api) => api.keys(), { administers: true });
      printList(all, json, "There are no keys.", (key) => ({
        id: key.id,
        name: key.name,
        roles: key.roles.join(","),
        tools: key.tools?.join(",") ?? "all",
        status: key.revokedAt ? "revoked" : "live",
      }));
    });

  withAccessOptions(group.command("revoke"))
    .description("revoke a key")
    .argument("<key>", "its id, or its name if one live key has it")
    .action((wanted, _options, command) =>
      withApi(
        command,
        async (api) => {
          const named = (await api.keys()).filter((key) => key.name === wanted && !key.revokedAt);
          if (named.length > 1) {
            const ids = named.map((key) => key.id).join(", ");
            const problem = `Several keys are called ${quote(wanted)}. Give an id: ${ids}.`;
            throw new AskfirstError("invalid_request", problem);
          }
          const id = named[0]?.id ?? wanted;
          await api.revokeKey(id);
          note(`Revoked ${id}.`);
        },
        { administers: true },
      ),
    );
};
