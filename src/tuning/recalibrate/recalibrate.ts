import { readFile } from "node:fs/promises";
import { dirname, isAbsolute, relative, sep } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { type Exposure, exposureOf } from "../../analysis/exposure/exposure.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { type HistoryOptions, readHistory } from "../../gate/history/history.ts";
import type { Records } from "../../gate/records.ts";
import { isoTime } from "../../messages/view.ts";
import { pacer } from "../../pace.ts";
import type { Person } from "../../people/person.ts";
import type { Policy } from "../../policy/policy.ts";
import { PolicyError } from "../../policy/read/problem.ts";
import { originAxesOf } from "./axes.ts";
import { gatherEvidence, type History, type ToolEvidence } from "./evidence.ts";
import { findHasty } from "./hasty.ts";
import { draftLoosening, sizeBudgets } from "./loosen.ts";
import { writeAddition } from "./patch.ts";
import { type Draft, policyWith, type Skipped } from "./proposal.ts";
import { draftTightening } from "./tighten.ts";
import { type Trial, tryDrafts } from "./trial.ts";

export interface RecalibrateOptions {
  /** The policy file to patch. It is only read. */
  file: string;
  /** Approvals and incidents count from here on. Refusals count however old they are. */
  since: number;
  tenant?: string | undefined;
  tools?: readonly string[] | undefined;
  keyring?: HistoryOptions["keyring"];
}

type Scope = Omit<RecalibrateOptions, "file">;

/** What one hijacked agent can do unattended in 24 hours. Null is unbounded. */
type Totals = Pick<Exposure, "money" | "writes">;

export interface ExposureChange {
  before: Totals;
  after: Totals;
}

export type Weighed = Draft & {
  backtest: Trial;
  /** Of its own tool, with this proposal alone. */
  exposure: ExposureChange;
};

export type Proposal = Weighed & {
  /** False if the file's anchors or layout leave it to be added by hand. */
  inPatch: boolean;
};

export interface Recalibration {
  since: string;
  proposals: Proposal[];
  skipped: Skipped[];
  /** Of all tools, now and with every proposal. */
  exposure: ExposureChange;
  /** A unified diff of the policy file. Empty if nothing is proposed. */
  patch: string;
}

/** Proposes changes to a policy from what people decided. It writes nothing anywhere. */
export async function recalibrate(
  records: Records,
  options: RecalibrateOptions,
): Promise<Recalibration> {
  const { file, since } = options;
  const policy = await loadPolicy(file);
  const original = await readFile(file, "utf8");
  const { weighed, skipped } = await proposeFor(records, policy, options);
  let text = original;
  const proposals = weighed.map((proposal): Proposal => {
    const written = writeAddition(text, proposal, noteOn(proposal, since));
    text = written ?? text;
    return { ...proposal, inPatch: written !== undefined };
  });
  return {
    since: isoTime(since),
    proposals,
    skipped,
    exposure: changeIn(policy, weighed),
    patch: text === original ? "" : patchOf(file, original, text),
  };
}

/** The proposals alone, for a policy that need not have a file. */
export async function proposeFor(records: Records, policy: Policy, options: Scope) {
  const { since, tools } = options;
  const history = await historyOf(records, options);
  let drafts: Draft[] = [];
  const skipped: Skipped[] = [];
  const all = await gatherEvidence(policy, history, since);
  const isTraced = all.some(({ approvals }) => approvals.some(({ traced }) => traced));
  const byOrigin = isTraced ? await gatherEvidence(policy, history, since, originAxesOf) : [];
  for (const [index, evidence] of all.entries()) {
    if (tools && !tools.includes(evidence.tool.name)) continue;
    for (const result of await draftsFor(records, policy, evidence, byOrigin[index])) {
      if ("why" in result) skipped.push(result);
      else drafts.push(result);
    }
  }
  await sizeBudgets(policy, drafts, history, since);

  let trials = await tryDrafts(policy, drafts, history, since);
  for (;;) {
    const failed = [...trials].flatMap(([draft, trial]) => objectionTo(draft, trial) ?? []);
    if (failed.length === 0) break;
    skipped.push(...failed);
    drafts = drafts.filter((draft) => !failed.some(({ tool }) => tool === draft.tool));
    trials = await tryDrafts(policy, drafts, history, since);
  }

  const weighed = [...trials].map(([draft, backtest]) => ({
    ...draft,
    backtest,
    exposure: changeIn(policy, [draft], draft.tool),
  }));
  return { weighed, skipped };
}

async function historyOf(records: Records, { tenant, since, keyring }: Scope): Promise<History> {
  const tenants = tenant === undefined ? await records.tenants() : [tenant];
  const hasty = await findHasty(records, tenants, since);
  const stopped = await records.stopped(tenants);
  const stood = await records.stood(tenants);
  const pause = pacer();
  return async function* (from) {
    for await (const call of readHistory(records, { tenant, since: from, erased: true, keyring })) {
      await pause();
      const { id, votes } = call.action;
      const unread = votes.some(({ person }) => hasty.has(person));
      yield { ...call, stopped: stopped.has(id), stood: stood.has(id), unread };
    }
  };
}

/** A tool with an incident in the period is never loosened. */
async function draftsFor(
  records: Records,
  policy: Policy,
  evidence: ToolEvidence,
  byOrigin: ToolEvidence | undefined,
) {
  const { tool, incidents, approvals } = evidence;
  const people = new Map<string, Person[]>();
  for (const tenant of new Set(incidents.map(({ call }) => call.action.tenant))) {
    people.set(tenant, await records.people(tenant));
  }
  try {
    if (incidents.length > 0) {
      return draftTightening(policy, evidence, (tenant) => people.get(tenant) ?? []);
    }
    if (approvals.length + evidence.unread === 0) return [];
    const draft = draftLoosening(policy, evidence, byOrigin);
    if (!("why" in draft)) policyWith(policy, [draft]);
    return [draft];
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    const why = `The policy would refuse the rule: ${error.problems[0]?.message}`;
    return [{ tool: tool.name, why }];
  }
}

function objectionTo({ kind, tool }: Draft, trial: Trial): Skipped | undefined {
  if (kind === "tighten") return undefined;
  if (trial.refusalsPassed > 0) {
    return { tool, why: `The rule would also have allowed ${trial.refusalsPassed} refused.` };
  }
  if (trial.asksAfter < trial.asksBefore) return undefined;
  return { tool, why: "A rule would spare no ask: its class's or its own allowance runs out." };
}

function changeIn(policy: Policy, drafts: readonly Draft[], only?: string): ExposureChange {
  const totalsOf = ({ tools, money, writes }: Exposure): Totals => {
    const tool = tools.find(({ tool }) => tool === only);
    return tool ? { money: tool.money, writes: tool.calls } : { money, writes };
  };
  const after = policyWith(policy, drafts);
  return { before: totalsOf(exposureOf(policy)), after: totalsOf(exposureOf(after)) };
}

function noteOn(draft: Draft, since: number): string {
  if (draft.kind === "tighten") return `After the incident ${draft.incidents[0]}.`;
  const from = isoTime(since).slice(0, 10);
  if (draft.sample.standing)
    return `Drawn from ${draft.sample.approvals} standing approvals since ${from}.`;
  return `Drawn from ${draft.sample.approvals} asks since ${from}, all of them approved.`;
}

/** The folder in which the patch applies. Git takes no path that leads out of the working one. */
export function patchFolder(file: string): string {
  const path = relative(".", file);
  return isAbsolute(path) || path.startsWith(`..${sep}`) ? dirname(file) : ".";
}

function patchOf(file: string, before: string, after: string): string {
  const name = relative(patchFolder(file), file).replaceAll(sep, "/");
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(
    `a/${name}`,
    `b/${name}`,
    before,
    after,
    undefined,
    undefined,
    options,
  );
}
