import type { Call } from "../../gate/call.ts";
import { requireAuditor } from "../../gate/console/audit.ts";
import type { Core } from "../../gate/core.ts";
import { asSeenBy } from "../../gate/policy-api.ts";
import { exposureLines } from "../../messages/change-sections.ts";
import { readerFor } from "../../messages/reader.ts";
import type { ProposalView } from "../../operations/console-replies.ts";
import { readPeriod } from "../../oversight/report/period.ts";
import type { Locale } from "../../policy/locale.ts";
import { inline } from "../../tuning/recalibrate/patch.ts";
import { proposeFor, type Weighed } from "../../tuning/recalibrate/recalibrate.ts";
import { words } from "../../words/index.ts";

/** Each reads a tenant's whole history, so a gate works on one at a time. */
const turns = new WeakMap<Core, Promise<unknown>>();

/** What recalibration proposes for the active policy, from the caller's own tenant. */
export async function proposals({ core, actor }: Call): Promise<ProposalView[]> {
  requireAuditor(actor);
  const { records, keyring } = core;
  const policy = asSeenBy(actor, await core.policy());
  const scope = { since: readPeriod({}, core.now()).since, tenant: actor.tenant, keyring };
  const work = () => proposeFor(records, policy, scope);
  const turn = (turns.get(core) ?? Promise.resolve()).then(work, work);
  turns.set(core, turn);
  const { locale } = readerFor(actor, policy);
  return (await turn).weighed.map((proposal) => viewOf(proposal, locale));
}

function viewOf(proposal: Weighed, locale: Locale): ProposalView {
  const { kind, tool, rules, budgets, backtest, exposure } = proposal;
  const say = words[locale].changes.proposals;
  const sample =
    proposal.kind === "tighten"
      ? [say.incidents(proposal.incidents.length, proposal.sample.soundCalls)]
      : [
          say.approvals(proposal.sample.approvals, proposal.sample.days, proposal.sample.reviewers),
          say.refusals(backtest.refusalsPassed, backtest.refusals),
          ...(proposal.unlimited.length > 0 ? [say.unlimited(proposal.unlimited.join(", "))] : []),
        ];
  return {
    kind,
    tool,
    additions: [
      ...rules.map((rule) => say.rule(inline(rule, false))),
      ...Object.entries(budgets).map(([name, each]) => say.budget(name, inline(each, false))),
    ],
    evidence: [...sample, say.asks(backtest.calls, backtest.asksBefore, backtest.asksAfter)],
    exposure: { heading: words[locale].changes.exposure, lines: exposureLines(exposure, locale) },
    incidents: proposal.kind === "tighten" ? proposal.incidents : [],
  };
}
