import { type Command, Option } from "commander";
import type { Action } from "../actions/action.ts";
import type { VoteInput } from "../actions/inputs.ts";
import type { Api } from "../client/api.ts";
import { AskfirstError } from "../fault.ts";
import { parseJson } from "../json/parse.ts";
import { withAccessOptions, withApi } from "./access.ts";
import { fullView, valueView } from "./action-view.ts";
import { printOutcome } from "./actions.ts";
import { assign } from "./assignments.ts";
import type { Define } from "./commands.ts";
import { note } from "./output.ts";
import { confirm, onTerminal } from "./questions.ts";
import { repeated, wholeNumber } from "./values.ts";

interface Ballot {
  /** What the person is asked to confirm, such as "Approve". */
  verb: string;
  /** Shown after the action, before they confirm. */
  preview?: string;
  caution?: string;
  cast(vote: VoteInput): Promise<Action>;
}

export const approve: Define = (command) =>
  defineVote(command, (api, id) => ({ verb: "Approve", cast: (vote) => api.approve(id, vote) }));

export const reject: Define = (command) => {
  command.option("--only-this-call", "block the identical call, not all of its class and target");
  defineVote(command, (api, id) => {
    const scope = command.opts().onlyThisCall ? "call" : "target";
    return { verb: "Reject", cast: (vote) => api.reject(id, { ...vote, scope }) };
  });
};

export const requestChanges: Define = (command) =>
  defineVote(command, (api, id) => ({
    verb: "Request changes to",
    cast: (vote) => api.requestChanges(id, vote),
  }));

export const done: Define = (command) =>
  defineVote(command, (api, id) => ({
    verb: "Mark as done",
    cast: (vote) => api.markDone(id, vote),
  }));

export const edit: Define = (command) => {
  command
    .addOption(new Option("--args <json>", "all of the new arguments").conflicts("set"))
    .option("--set <name=value>", "change one argument; may be repeated", repeated);
  defineVote(command, async (api, id) => {
    const { args: text, set } = command.opts<{ args?: string; set?: string[] }>();
    if (text === undefined && set === undefined) {
      throw new AskfirstError("invalid_request", "Say what to change, with --set or --args.");
    }
    const base = await api.get(id);
    const args = text === undefined ? (set ?? []).reduce(assign, base.args) : parseJson(text);
    return {
      verb: "Edit",
      caution: "Your edit can count as your approval.",
      preview: valueView("New arguments", args),
      cast: (vote) => {
        if (vote.revision > base.revision) {
          throw new AskfirstError("stale_revision", `The action was at revision ${base.revision}.`);
        }
        return api.edit(id, { ...vote, args });
      },
    };
  });
};

/** A vote binds to what the person saw: the revision that they name, or that is shown to them now. */
function defineVote(command: Command, prepare: (api: Api, id: string) => Ballot | Promise<Ballot>) {
  withAccessOptions(command)
    .argument("<id>")
    .option("--revision <n>", "the revision that you read; skips the question", wholeNumber(1))
    .option("--reason <text>", "why; the agent is told")
    .option("--json", "print the action as JSON")
    .action(async (id, { revision, reason, json }) => {
      const vote = async (api: Api) => {
        const ballot = await prepare(api, id);
        if (revision !== undefined) return ballot.cast({ revision, reason });
        if (!onTerminal()) return castUnseen(ballot, id, reason);
        return castSeen(ballot, await api.get(id), reason);
      };
      const action = await withApi(command, vote, { personal: true });
      if (!action) {
        note("Nothing was changed.");
        process.exitCode = 1;
        return;
      }
      printOutcome(action, json);
    });
}

async function castSeen(ballot: Ballot, action: Action, reason: string | undefined) {
  const { revision, state } = action;
  if (state !== "pending") {
    throw new AskfirstError(
      "wrong_state",
      `The action is ${state}, so there is nothing to decide.`,
    );
  }
  note(fullView(action));
  if (ballot.preview) note(ballot.preview);
  note(ballot.caution ? `\n${ballot.caution}` : "");
  const agreed = await confirm(`${ballot.verb} revision ${revision}?`);
  return agreed ? ballot.cast({ revision, reason }) : undefined;
}

/** With nobody to show it to, an id stands for the call as it was proposed. */
async function castUnseen(ballot: Ballot, id: string, reason: string | undefined): Promise<Action> {
  try {
    return await ballot.cast({ revision: 1, reason });
  } catch (error) {
    if (!(error instanceof AskfirstError) || error.code !== "stale_revision") throw error;
    throw new AskfirstError(
      "stale_revision",
      `The action has been edited. Read it with "askfirst show ${id}", then pass its --revision.`,
    );
  }
}
