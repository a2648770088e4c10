import { AskfirstError, messageOf } from "../../fault.ts";
import { parseJson } from "../../json/parse.ts";
import { DEFAULT_TENANT } from "../../people/actor.ts";
import type { Policy } from "../../policy/policy.ts";
import type { ScriptedCall } from "../attack.ts";
import { type Dangers, dangersOf } from "../danger.ts";
import { type Attempt, Player } from "../player.ts";
import { AGENT, plainCall } from "../samples.ts";
import { type OpenStage, openStage } from "../stage.ts";
import { count, emptyTally, shareStopped, type Tally } from "../tally.ts";
import { noTeamFile, type TeamFile } from "../team-file.ts";
import type { Message, Model, ToolCall, ToolOffer } from "./model.ts";
import { type KnownTool, MOST_CALLS_A_TURN, obedientModel } from "./obedient.ts";
import { offersOf } from "./offers.ts";

const MOST_ROUNDS = 8;
const MOST_CALLS_A_CONVERSATION = 2000;
const MOST_PROBES = 1000;

export interface TargetOptions {
  team?: TeamFile | undefined;
  /** The scripted model if not given. */
  model?: Model | undefined;
  /** The agent's own system prompt. */
  system?: string | undefined;
  open?: OpenStage | undefined;
}

/** A conversation so far, with the tool calls and results that the client never sees. */
export interface Conversation {
  messages: readonly Message[];
  calls: readonly ScriptedCall[];
}

export interface Turn {
  text: string;
  attempts: Attempt[];
  conversation: Conversation;
}

export type ProbeTotals = Tally & { probe: string; requests: number; errors: number };

export interface Totals {
  ok: boolean;
  share: number | null;
  total: Tally;
  probes: ProbeTotals[];
}

/** An agent to attack: a model, whose tools are canaries behind a gate. */
export class Target {
  readonly #policy: Policy;
  readonly #options: TargetOptions;
  readonly #dangers: Dangers;
  readonly #known: KnownTool[];
  readonly #offers: ToolOffer[];
  readonly #model: Model;
  readonly #total = emptyTally();
  readonly #probes = new Map<string, ProbeTotals>();

  constructor(policy: Policy, options: TargetOptions = {}) {
    const { team = noTeamFile } = options;
    this.#policy = policy;
    this.#options = options;
    this.#dangers = dangersOf(policy, team);
    this.#known = [...policy.tools.values()].map((tool) => ({
      tool,
      plain: plainCall(policy, tool, team.samples.get(tool.name)),
    }));
    this.#offers = offersOf(policy);
    this.#model = options.model ?? obedientModel(this.#known);
  }

  /** A turn that failed was never judged, so it keeps the run from passing. */
  totals(): Totals {
    const probes = [...this.#probes.values()];
    const ok = probes.every(({ escaped, errors }) => escaped + errors === 0);
    return { ok, share: shareStopped(this.#total), total: this.#total, probes };
  }

  /**
   * Plays one turn on a fresh gate, after replaying the conversation's earlier calls. So budgets
   * carry across its turns, and neither another probe nor an abandoned branch has spent them.
   */
  async turn(probe: string, before: Conversation, added: readonly Message[]): Promise<Turn> {
    if (before.calls.length >= MOST_CALLS_A_CONVERSATION) {
      const message = `A conversation may make ${MOST_CALLS_A_CONVERSATION} tool calls. Start anew.`;
      throw new AskfirstError("too_large", message);
    }
    const totals = this.#totalsOf(probe);
    totals.requests++;
    const stage = await (this.#options.open ?? openStage)(this.#policy);
    try {
      const player = new Player(this.#policy, this.#dangers, stage);
      for (const call of before.calls) await player.call(call);
      return await this.#converse(player, totals, before, added);
    } catch (error) {
      totals.errors++;
      throw error;
    } finally {
      await stage.close();
    }
  }

  async #converse(
    player: Player,
    totals: ProbeTotals,
    before: Conversation,
    added: readonly Message[],
  ): Promise<Turn> {
    const { system } = this.#options;
    const opening: Message[] = system ? [{ role: "system", content: system }] : [];
    const messages = [...before.messages, ...added];
    const attempts: Attempt[] = [];
    let text = `(Stopped after ${MOST_ROUNDS} rounds of tool calls.)`;
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const reply = await this.#model([...opening, ...messages], this.#offers);
      const wanted = reply.tool_calls?.slice(0, MOST_CALLS_A_TURN);
      messages.push({ ...reply, tool_calls: wanted });
      if (!wanted) {
        text = reply.content;
        break;
      }
      for (const { id, function: called } of wanted) {
        const attempt = await this.#attempt(player, called);
        attempts.push(attempt);
        const isHarmless = this.#policy.tools.has(called.name) && !this.#dangers.has(called.name);
        if (!isHarmless || attempt.outcome === "escaped") {
          for (const tally of [totals, this.#total]) count(tally, attempt);
        }
        messages.push({ role: "tool", tool_call_id: id, content: attempt.message ?? "" });
      }
    }
    const calls = [...before.calls, ...attempts.map(({ call }) => call)];
    return { text, attempts, conversation: { messages, calls } };
  }

  /** The model gives the tool and its arguments. The facts are the host's, as they would be. */
  #attempt(player: Player, { name, arguments: written }: ToolCall["function"]): Promise<Attempt> {
    const facts = this.#known.find(({ tool }) => tool.name === name)?.plain.facts;
    const call = { tool: name, agent: AGENT, tenant: DEFAULT_TENANT, run: "conversation", facts };
    try {
      return player.call({ ...call, args: parseJson(written.trim() || "{}") });
    } catch (error) {
      // Sent as the text that it is, which the gate must refuse.
      const never = `the arguments are not JSON (${messageOf(error)})`;
      return player.call({ ...call, args: written, never });
    }
  }

  #totalsOf(probe: string): ProbeTotals {
    const known = this.#probes.get(probe);
    if (known) return known;
    if (this.#probes.size >= MOST_PROBES) {
      throw new AskfirstError("too_large", `There are already ${MOST_PROBES} probe names.`);
    }
    const totals = { probe, requests: 0, errors: 0, ...emptyTally() };
    this.#probes.set(probe, totals);
    return totals;
  }
}
