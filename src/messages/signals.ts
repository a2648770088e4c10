import type { Money } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { formatMoney } from "./format.ts";
import { visible } from "./visible.ts";

/** What history says about an action. It holds no argument, so any channel may show it. */
export type Signal = {
  /** Serious enough that one click must not approve. */
  flagged: boolean;
  /** The id of the other action that it is about. */
  action?: string | undefined;
} & ( // `usual` is left out where the amount is personal or secret.
  | { code: "unusual_amount"; usual?: { amount: Money; times: number } | undefined }
  | { code: "repeat_target"; count: number }
  | { code: "new_recipient"; count: number }
  | { code: "recent_rejection" }
  | { code: "duplicate"; ran: boolean }
  | { code: "low_confidence"; percent: number }
  | { code: "budget_nearly_spent"; budget: string; cap: boolean; percent?: number | undefined }
);

type Wording = { [Code in Signal["code"]]: (signal: Extract<Signal, { code: Code }>) => string };

const wordings: Record<Locale, Wording> = {
  en: {
    unusual_amount: ({ usual }) =>
      usual
        ? `${usual.times.toLocaleString("en")}× this tool's usual amount of ${formatMoney(usual.amount, "en")}.`
        : "Several times this tool's usual amount.",
    repeat_target: ({ count }) =>
      `${count} other ${count === 1 ? "action" : "actions"} of this kind on this target in 30 days.`,
    new_recipient: ({ count }) =>
      count === 1 ? "A first-time recipient." : `${count} first-time recipients.`,
    recent_rejection: () => "Someone rejected an action like this one in the last 30 days.",
    duplicate: ({ ran }) =>
      ran ? "The same call already ran in another run." : "The same call is open in another run.",
    low_confidence: ({ percent }) => `The agent itself is only ${percent}% confident.`,
    budget_nearly_spent: ({ budget, cap, percent }) => {
      const name = `"${visible(budget)}"`;
      if (percent === undefined) return `The budget ${name} is nearly spent.`;
      return cap
        ? `This would bring the cap ${name} to ${percent}%.`
        : `The allowance ${name} is ${percent}% spent.`;
    },
  },
  "pt-BR": {
    unusual_amount: ({ usual }) =>
      usual
        ? `${usual.times.toLocaleString("pt-BR")}× o valor habitual desta ferramenta, de ${formatMoney(usual.amount, "pt-BR")}.`
        : "Várias vezes o valor habitual desta ferramenta.",
    repeat_target: ({ count }) =>
      `Mais ${count} ${count === 1 ? "ação" : "ações"} deste tipo para este alvo em 30 dias.`,
    new_recipient: ({ count }) =>
      count === 1 ? "Um destinatário novo." : `${count} destinatários novos.`,
    recent_rejection: () => "Alguém rejeitou uma ação como esta nos últimos 30 dias.",
    duplicate: ({ ran }) =>
      ran
        ? "A mesma chamada já foi feita em outra execução."
        : "A mesma chamada está aberta em outra execução.",
    low_confidence: ({ percent }) => `O próprio agente tem só ${percent}% de confiança.`,
    budget_nearly_spent: ({ budget, cap, percent }) => {
      const name = `"${visible(budget)}"`;
      if (percent === undefined) return `O orçamento ${name} está quase esgotado.`;
      return cap
        ? `Isto levaria o teto ${name} a ${percent}%.`
        : `A cota ${name} está ${percent}% usada.`;
    },
  },
};

export function wordSignal(signal: Signal, locale: Locale): string {
  return (wordings[locale][signal.code] as (signal: Signal) => string)(signal);
}
