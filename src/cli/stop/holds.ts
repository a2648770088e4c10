import { withAccessOptions, withApi } from "../access.ts";
import { card } from "../card.ts";
import type { Define } from "../commands.ts";
import { localTime } from "../decide/action-view.ts";
import { note, print, printJson } from "../output.ts";

export const holds: Define = (group) => {
  withAccessOptions(group.command("list", { isDefault: true }))
    .description("list the holds")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withApi(command, (api) => api.holds());
      if (json) return printJson(all);
      if (all.length === 0) return note("There are no holds.");
      const cards = all.map(({ id, effect, covers, action, expiresAt }) => {
        const ifEdited = (text: string) => (action.originalArgs === undefined ? "" : text);
        const targets = action.targets.join(", ") || "no target";
        const calls =
          covers === "call"
            ? `the identical call${ifEdited(", as first proposed")}`
            : `${action.class} calls on ${targets}${ifEdited(", or on the target before its edit")}`;
        return card(id, [
          [effect === "block" ? "Blocks" : "Must ask", calls],
          ["Agent", action.agent],
          ["After", `${action.summary} (${action.state})`],
          ["Until", localTime(expiresAt)],
        ]);
      });
      print(cards.join("\n\n"));
    });

  withAccessOptions(group.command("lift"))
    .description("end a hold early")
    .argument("<id>")
    .option("--reason <text>", "why")
    .action(async (id, { reason }, command) => {
      await withApi(command, (api) => api.liftHold(id, { reason }));
      note(`Lifted ${id}.`);
    });
};
