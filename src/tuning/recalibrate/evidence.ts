import type { ActionRecord } from "../../actions/record.ts";
import { callReader, type RecordedCall } from "../../analysis/backtest/recorded.ts";
import { replayer } from "../../analysis/backtest/replay.ts";
import { readCall } from "../../policy/decide/read-call.ts";
import type { Policy, Tool } from "../../policy/policy.ts";
import { type Axis, axesOf, type Point } from "./axes.ts";

export type PastCall = RecordedCall & {
  action: ActionRecord;
  /** A person cancelled it, or pressed Stop on it. */
  stopped: boolean;
  /** One of its approvers is flagged as faster than one can read. */
  unread: boolean;
  /** Its approver let the approval stand, and nothing ended that before its time. */
  stood: boolean;
};

/** Reads the real calls from a time on, oldest first. */
export type History = (since: number) => AsyncIterable<PastCall>;

/** Rules are drawn from the latest calls of each kind. The backtest then checks them against all. */
const MOST_KEPT = 2000;

export interface Approval {
  point: Point;
  at: number;
  reviewers: readonly string[];
  stood: boolean;
  /** The user named, or a tool vouched for, something that it goes to. */
  traced: boolean;
}

export interface ToolEvidence {
  tool: Tool;
  axes: Axis[];
  /** Asks that people approved as they stood, and that an allow rule could spare them. */
  approvals: Approval[];
  /** More such asks, left out because their reviewer approves faster than one can read. */
  unread: number;
  /** Calls that were rejected, edited, stopped or marked as incidents, however long ago. */
  refusals: Point[];
  /** Calls that ran, and that nobody objected to. */
  sound: Point[];
  /** Those marked in the period. */
  incidents: { call: PastCall; point: Point }[];
  /** Refusals from before the period whose contents are gone. */
  erased: number;
}

/** Whether a person said, before or after, that the call as proposed was wrong. */
export function wasRefused({ action, stopped }: PastCall): boolean {
  const { state, revision, incidentAt } = action;
  return stopped || state === "rejected" || revision > 1 || incidentAt !== undefined;
}

export function wasApproved(past: PastCall): boolean {
  const { askedAt, approvedAt } = past.action;
  return askedAt !== undefined && approvedAt !== undefined && !wasRefused(past);
}

export function isErased({ action }: PastCall): boolean {
  return action.erasedAt !== undefined;
}

export async function gatherEvidence(
  policy: Policy,
  history: History,
  since: number,
  axesFor = axesOf,
): Promise<ToolEvidence[]> {
  const byTool = new Map<string, ToolEvidence>();
  for (const tool of policy.tools.values()) {
    const lists = { approvals: [], refusals: [], sound: [], incidents: [] };
    byTool.set(tool.name, { tool, axes: axesFor(tool), ...lists, unread: 0, erased: 0 });
  }
  const callOf = callReader(policy);
  const replay = replayer(policy);

  for await (const past of history(0)) {
    const { action } = past;
    const evidence = byTool.get(past.tool);
    if (!evidence) continue;
    const recent = action.createdAt >= since;
    const pointOf = (call = past): Point | undefined => {
      if (isErased(past)) return undefined;
      const typed = readCall(evidence.tool, callOf(call));
      return "problem" in typed ? undefined : evidence.axes.map((axis) => axis.read(typed));
    };
    const reason = recent && !isErased(past) ? replay(past).reason : undefined;

    if (wasRefused(past)) {
      const marked = (action.incidentAt ?? -Infinity) >= since;
      const unknown = recent || marked ? unknownPoint(evidence.axes, action) : undefined;
      const point = pointOf() ?? unknown;
      if (point) keep(evidence.refusals, point);
      else if (isErased(past)) evidence.erased++;
      // An incident is about what ran, which an edit may have made something else.
      const call = { ...past, args: action.args };
      const asRun = action.incidentAt === undefined ? undefined : (pointOf(call) ?? unknown);
      if (asRun && action.revision > 1) keep(evidence.refusals, asRun);
      if (asRun && marked) keep(evidence.incidents, { call, point: asRun });
      continue;
    }
    // Nothing let an observed call through, so that it ran is no evidence for a rule.
    if (!reason || evidence.tool.score === 0 || action.decision === "observe") continue;
    const ran = action.state === "succeeded" || action.state === "handled";
    const point = ran || wasApproved(past) ? pointOf() : undefined;
    if (!point) continue;
    if (ran) keep(evidence.sound, point);
    // An ask rule or a `decision` is somebody's choice, and no allow rule overrides it.
    const spareable =
      reason.code === "allowance_exceeded" || (reason.code === "score" && reason.verdict === "ask");
    if (spareable && wasApproved(past) && action.votes.length <= 1 && action.mode !== "suggest") {
      const reviewers = action.votes.map(({ person }) => person);
      const traced = (action.originNotes ?? []).some(
        ({ of, origin }) => of !== "link" && (origin === "user" || origin === "vouched"),
      );
      const approval = { point, at: action.createdAt, reviewers, stood: past.stood, traced };
      if (past.unread) evidence.unread++;
      else keep(evidence.approvals, approval);
    }
  }
  return [...byTool.values()];
}

/** Of a call that was erased, or that no longer fits its tool, only the caller can be placed. */
function unknownPoint(axes: readonly Axis[], { agent, tenant }: ActionRecord): Point {
  const known: Record<string, string[]> = { agent: [agent], tenant: [tenant] };
  return axes.map(({ subject }) => known[subject]);
}

function keep<Item>(list: Item[], item: Item): void {
  if (list.push(item) > MOST_KEPT * 1.1) list.splice(0, list.length - MOST_KEPT);
}
