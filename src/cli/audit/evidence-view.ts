import { type Account, accountOf } from "../../audit/pack-account.ts";
import type { PackedDecision } from "../../audit/pack-verify.ts";
import { escapeHidden } from "../../json/quote.ts";
import type { JsonObject } from "../../json/value.ts";
import { formatTime } from "../../messages/format.ts";
import { compilePolicy } from "../../policy/compile/compile.ts";
import type { Locale, Reader } from "../../policy/locale.ts";
import type { Policy } from "../../policy/policy.ts";
import { words } from "../../words/index.ts";
import { card, type Row } from "../card.ts";
import { explanationView } from "../decide/appeals-view.ts";

export interface AccountOptions {
  locale?: Locale;
  json?: boolean;
}

/** Prints an account of one decision. `documents` are the policies at hand, by hash. */
export function accountPrinter({ locale = "en", json }: AccountOptions) {
  const reader = { locale, timeZone: "UTC" };
  const compiled = new Map<string, Policy>();
  return (
    decision: PackedDecision,
    documents: ReadonlyMap<string, JsonObject>,
    notes: string[] = [],
  ) => {
    const policyOf = (hash: string) => {
      const document = documents.get(hash);
      if (document && !compiled.has(hash)) compiled.set(hash, compilePolicy(document));
      return compiled.get(hash);
    };
    const account = accountOf(decision, policyOf, reader);
    account.notes.push(...notes);
    const text = json ? escapeHidden(JSON.stringify(account)) : accountView(account, reader);
    return new Promise((written) => process.stdout.write(`${text}\n`, written));
  };
}

function accountView(account: Account, reader: Reader): string {
  const { labels } = words[reader.locale].pack;
  const heading = card(account.action, [
    [labels.summary, account.summary],
    [labels.edited, account.edited],
    [labels.agent, account.agent],
    [labels.decision, account.decision],
    [labels.why, account.why],
    [labels.policy, account.policy],
    ...account.notes.map((text): Row => [labels.note, text]),
  ]);
  const steps = account.steps.map(
    ({ seq, at, text }): Row => [`#${seq}`, `${formatTime(Date.parse(at), reader)}: ${text}`],
  );
  return `${[heading, ...explanationView(account, reader.locale), card(labels.steps, steps)].join("\n")}\n`;
}
