import { AskfirstError } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import type { Api, FreezeView } from "../../operations/api.ts";
import { withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { briefView } from "../decide/action-view.ts";
import { note, print, printJson, printList } from "../output.ts";

type Scope = Pick<FreezeView, "agent" | "run">;

export const stop: Define = (command) => {
  withAccessOptions(command)
    .argument("<id>")
    .option("--reason <text>", "why; the agent is told")
    .option("--json", "print JSON")
    .action(async (id, { reason, json }) => {
      const stopped = await withApi(command, (api) => api.stop(id, { reason }));
      if (json) return printJson(stopped);
      print(briefView(stopped.action));
      if (stopped.action.state === "running") note("Its tool is told at the next heartbeat.");
      note(
        stopped.frozen
          ? `Froze ${describe(stopped)} until "askfirst unfreeze ${stopped.id}". Actions cancelled: ${stopped.withdrawn}.`
          : 'Nothing was frozen. To stop its agent, use "askfirst freeze --agent NAME".',
      );
    });
};

export const freeze: Define = (command) => {
  withAccessOptions(command)
    .option("--agent <name>", "only this agent")
    .option("--run <id>", "only this run")
    .option("--reason <text>", "why; the agent is told")
    .action(async ({ agent, run, reason }) => {
      const made = await withApi(command, (api) => api.freeze({ agent, run, reason }));
      note(`Froze ${describe(made)}. "askfirst unfreeze" with this id ends it.`);
      print(made.id);
    });
};

export const unfreeze: Define = (command) => {
  withAccessOptions(command)
    .argument("[id]", "if left out, the freeze that the same options would make")
    .option("--agent <name>", "this agent's freeze")
    .option("--run <id>", "this run's freeze")
    .action((id: string | undefined, { agent, run }) =>
      withApi(command, async (api) => {
        if (id !== undefined && (agent ?? run) !== undefined) {
          throw new AskfirstError("invalid_request", "Give an id, or --agent and --run; not both.");
        }
        for (const each of id === undefined ? await freezesOf(api, { agent, run }) : [id]) {
          await api.unfreeze(each);
          note(`Ended ${each}.`);
        }
        const left = await api.freezes();
        if (left.length > 0) note(`Still frozen: ${left.map(describe).join("; ")}.`);
      }),
    );
};

export const freezes: Define = (command) => {
  withAccessOptions(command)
    .option("--json", "print JSON")
    .action(async ({ json }) => {
      const all = await withApi(command, (api) => api.freezes());
      printList(all, json, "Nothing is frozen.", (each) => ({
        id: each.id,
        stops: describe(each),
        by: each.by,
        reason: each.reason ?? "",
      }));
    });
};

async function freezesOf(api: Api, scope: Scope): Promise<string[]> {
  const same = (await api.freezes()).filter(
    ({ agent, run }) => agent === scope.agent && run === scope.run,
  );
  if (same.length > 0) return same.map((each) => each.id);
  const problem = `There is no freeze of ${describe(scope)}. "askfirst freezes" lists them.`;
  throw new AskfirstError("not_found", problem);
}

function describe({ agent, run }: Scope): string {
  const parts = [run && `run ${quote(run)}`, agent && `agent ${quote(agent)}`];
  return parts.filter(Boolean).join(" of ") || "the whole tenant";
}
