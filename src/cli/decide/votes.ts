import { type Command, Option } from "commander";
import type { Action } from "../../actions/action.ts";
import type { VoteInput } from "../../actions/inputs.ts";
import { AskfirstError, badInput } from "../../fault.ts";
import { parseJson } from "../../json/parse.ts";
import type { Api, Ends, Preview } from "../../operations/api.ts";
import { withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { note } from "../output.ts";
import { ask, confirm, onTerminal } from "../questions.ts";
import { repeated, wholeNumber } from "../values.ts";
import { fullView, valueView } from "./action-view.ts";
import { printOutcome } from "./actions.ts";
import { assign } from "./assignments.ts";
import { confirmVote, endsView } from "./confirming.ts";
import { offerView, termsOf, withStandingOptions } from "./standing.ts";

/** `asks` is whether to put the question. Undefined means that the person declined. */
type Cast = (vote: VoteInput, asks: boolean) => Promise<Action | undefined>;

interface Approval {
  /** What the person is asked to confirm, such as "Approve". */
  verb: string;
  preview(revision: number): Promise<Preview>;
  cast(vote: VoteInput, agreed: { accept: string; seen: string }): Promise<Action>;
}

export const approve: Define = (command) => {
  withStandingOptions(command.addOption(acceptOption()));
  defineVote(command, (api, id) => {
    const standing = termsOf(command);
    return approving(command, {
      verb: "Approve",
      async preview(revision) {
        const preview = await api.preview(id, { vote: "approve", revision });
        if (standing && !preview.standing) {
          throw badInput(
            "The policy permits no standing approval of this call. Nothing was approved.",
          );
        }
        if (preview.standing && (standing || onTerminal()))
          note(offerView(preview.standing, standing));
        return preview;
      },
      cast: (vote, { accept }) => api.approve(id, { ...vote, accept, standing }),
    });
  });
};

export const done: Define = (command) =>
  defineVote(command.addOption(acceptOption()), (api, id) =>
    approving(command, {
      verb: "Mark as done",
      preview: (revision) => api.preview(id, { vote: "markDone", revision }),
      cast: (vote, { accept }) => api.markDone(id, { ...vote, accept }),
    }),
  );

export const requestChanges: Define = (command) =>
  defineVote(command, (api, id) => async (vote, asks) => {
    if (asks && !(await confirm(`Request changes to revision ${vote.revision}?`))) return undefined;
    return api.requestChanges(id, vote);
  });

export const reject: Define = (command) => {
  command
    .option("--only-this-call", "block the identical call, not all of its class and target")
    .addOption(allOption().conflicts("onlyThisCall"));
  defineVote(command, (api, id) => async (vote, asks) => {
    const { onlyThisCall, all } = command.opts<{ onlyThisCall?: boolean; all?: boolean }>();
    const { revision } = vote;
    const endsUnder = async (scope: "target" | "call") =>
      (await api.preview(id, { vote: "reject", revision, scope })).ends;
    const cast = (scope: "target" | "call", { seen }: Ends) =>
      api.reject(id, { ...vote, scope, seen });

    const scope = onlyThisCall ? "call" : "target";
    const ends = await endsUnder(scope);
    if (ends.count > 0) note(endsView(ends));
    if (ends.count === 0 || onlyThisCall || all) {
      if (asks && !(await confirm(`Reject revision ${revision}?`))) return undefined;
      return cast(scope, ends);
    }
    if (!onTerminal()) throw badInput("Nothing was changed. Pass --all, or --only-this-call.");

    const answer = await ask(`Reject [a]ll ${ends.count + 1}, [o]nly this call, or [N]one? `);
    if (/^a(ll)?$/i.test(answer ?? "")) return cast("target", ends);
    if (!/^o(nly)?$/i.test(answer ?? "")) return undefined;
    const twins = await endsUnder("call");
    if (twins.count === 0) return cast("call", twins);
    note(endsView(twins));
    return (await confirm("They are the identical call. Reject?"))
      ? cast("call", twins)
      : undefined;
  });
};

export const edit: Define = (command) => {
  command
    .addOption(new Option("--args <json>", "all of the new arguments").conflicts("set"))
    .option("--set <name=value>", "change one argument; may be repeated", repeated)
    .addOption(acceptOption())
    .addOption(allOption());
  defineVote(command, async (api, id) => {
    const { args: text, set } = command.opts<{ args?: string; set?: string[] }>();
    if (text === undefined && set === undefined) {
      throw badInput("Say what to change, with --set or --args.");
    }
    const base = await api.get(id);
    const args = text === undefined ? (set ?? []).reduce(assign, base.args) : parseJson(text);
    const cast = approving(command, {
      verb: "Edit",
      preview: (revision) => api.preview(id, { vote: "edit", revision, args }),
      cast: (vote, agreed) => api.edit(id, { ...vote, ...agreed, args }),
    });
    return (vote, asks) => {
      if (vote.revision > base.revision) {
        throw new AskfirstError("stale_revision", `The action was at revision ${base.revision}.`);
      }
      if (asks)
        note(`${valueView("New arguments", args)}\n\nYour edit can count as your approval.`);
      return cast(vote, asks);
    };
  });
};

const acceptOption = () =>
  new Option("--accept <text>", "for a flagged action: its amount, or else its target or tool");

const allOption = () => new Option("--all", "also end the other actions that this covers");

/** `--revision` skips the question, but neither the acceptance nor the list of what else ends. */
function approving(command: Command, approval: Approval): Cast {
  const { accept, all } = command.opts<{ accept?: string; all?: boolean }>();
  return async (vote, asks) => {
    const preview = await approval.preview(vote.revision);
    const { acceptance, ends } = preview;
    const unaccepted = acceptance !== null && accept === undefined;
    const unseen = ends.count > 0 && !all;
    if (asks || (onTerminal() && (unaccepted || unseen))) {
      const question = `${approval.verb} revision ${vote.revision}?`;
      const agreed = await confirmVote(question, preview, accept);
      return agreed && approval.cast(vote, agreed);
    }
    if (unaccepted) {
      const why = "This action is flagged or needs several people.";
      throw badInput(`${why} Read it, then pass its ${acceptance.kind} as --accept.`);
    }
    if (ends.count > 0) note(endsView(ends));
    if (unseen) throw badInput("Nothing was changed. Pass --all to end these too.");
    return approval.cast(vote, { accept: accept ?? "", seen: ends.seen });
  };
}

/** A vote binds to what the person saw: the revision that they name, or that is shown to them now. */
function defineVote(command: Command, prepare: (api: Api, id: string) => Cast | Promise<Cast>) {
  withAccessOptions(command)
    .argument("<id>")
    .option("--revision <n>", "the revision that you read; skips the question", wholeNumber(1))
    .option("--reason <text>", "why; the agent is told")
    .option("--json", "print the action as JSON")
    .action(async (id, { revision, reason, json }) => {
      const vote = async (api: Api) => {
        const cast = await prepare(api, id);
        if (revision !== undefined) return cast({ revision, reason }, false);
        if (!onTerminal()) return castUnseen(cast, id, reason);
        return castSeen(cast, await api.get(id), reason);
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

function castSeen(cast: Cast, action: Action, reason: string | undefined) {
  const { revision, state } = action;
  if (state !== "pending") {
    throw new AskfirstError(
      "wrong_state",
      `The action is ${state}, so there is nothing to decide.`,
    );
  }
  note(`${fullView(action)}\n`);
  return cast({ revision, reason }, true);
}

/** With nobody to show it to, an id stands for the call as it was proposed. */
async function castUnseen(cast: Cast, id: string, reason: string | undefined) {
  try {
    return await cast({ revision: 1, reason }, false);
  } catch (error) {
    if (!(error instanceof AskfirstError) || error.code !== "stale_revision") throw error;
    throw new AskfirstError(
      "stale_revision",
      `The action has been edited, or what would end with it has changed. Read it with "askfirst show ${id}", then pass its --revision.`,
    );
  }
}
