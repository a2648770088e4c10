import { Option } from "commander";
import type { Action } from "../../actions/action.ts";
import { inGroups } from "../../actions/group.ts";
import type { ListInput } from "../../actions/inputs.ts";
import { states } from "../../actions/state.ts";
import type { Api } from "../../operations/api.ts";
import { withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { note, print, printJson } from "../output.ts";
import { briefView, fullView, valueView } from "./action-view.ts";
import { groupView, rowsOf } from "./group-view.ts";

export const pending: Define = (command) => {
  withAccessOptions(command)
    .addOption(
      new Option("--state <state>", "list another state").choices(states).default("pending"),
    )
    .option("--agent <name>", "only this agent's")
    .option("--json", "print JSON")
    .action(({ state, agent, json }) =>
      withApi(command, async (api) => {
        const actions = await everyAction(api, { state, agent });
        if (json) printJson(actions);
        else if (actions.length > 0) print(await listView(api, actions));
        else note(`No action is ${state}.`);
        if (
          state === "pending" &&
          (await api.list({ state: "unknown", agent, limit: 1 })).items[0]
        ) {
          note('Some runs never reported their end. See "askfirst pending --state unknown".');
        }
      }),
    );
};

export const show: Define = (command) => {
  withAccessOptions(command)
    .argument("<id>")
    .option("--json", "print JSON")
    .action(async (id, { json }) => {
      const action = await withApi(command, (api) => api.get(id));
      if (json) printJson(action);
      else print(fullView(action));
    });
};

export const reveal: Define = (command) => {
  withAccessOptions(command)
    .argument("<id>")
    .option("--json", "print JSON")
    .action(async (id, { json }) => {
      const shown = await withApi(command, (api) => api.reveal(id), { personal: true });
      if (json) printJson(shown);
      else
        print(
          `${valueView("Arguments", shown.args)}\n${valueView("Facts", shown.facts)}`.trimEnd(),
        );
    });
};

export const cancel: Define = (command) => {
  withAccessOptions(command)
    .argument("<id>")
    .option("--reason <text>", "why; the agent is told")
    .option("--json", "print the action as JSON")
    .action(async (id, { reason, json }) => {
      printOutcome(await withApi(command, (api) => api.cancel(id, { reason })), json);
    });
};

export const resolve: Define = (command) => {
  withAccessOptions(command)
    .argument("<id...>", "one action or several; it stops at the first that fails")
    .addOption(
      new Option("--outcome <outcome>", "failed means that it certainly had no effect")
        .choices(["succeeded", "failed"])
        .makeOptionMandatory(),
    )
    .option("--reason <text>", "how you know")
    .option("--json", "print the action as JSON")
    .action((ids: string[], { outcome, reason, json }) => {
      const settle = async (api: Api) => {
        for (const id of ids) printOutcome(await api.resolve(id, { outcome, reason }), json);
      };
      return withApi(command, settle, { personal: true });
    });
};

/** Says where a command left an action. */
export function printOutcome(action: Action, json: boolean | undefined): void {
  if (json) printJson(action);
  else print(briefView(action));
}

/** An agent's key is shown no signals, and so no groups. */
async function listView(api: Api, actions: readonly Action[]): Promise<string> {
  const { kind, roles } = await api.whoami();
  const reviews = kind === "person" || roles.includes("admin") || roles.includes("auditor");
  if (!reviews || actions[0]?.state !== "pending") return actions.map(briefView).join("\n\n");
  const views: string[] = [];
  for (const group of inGroups(actions)) {
    const [first] = group;
    views.push(group.length > 1 ? groupView(first, await rowsOf(api, group)) : briefView(first));
  }
  return views.join("\n\n");
}

export async function everyAction(api: Api, query: ListInput): Promise<Action[]> {
  const actions: Action[] = [];
  let cursor: string | undefined;
  do {
    const page = await api.list({ ...query, order: "oldest", limit: 200, cursor });
    actions.push(...page.items);
    cursor = page.next ?? undefined;
  } while (cursor !== undefined);
  return actions;
}
