import type { LifecycleReason, Reason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { wordDrill } from "./drill.ts";
import { wordPolicyReason } from "./policy-reason.ts";
import { visible } from "./visible.ts";

type Wording = Record<LifecycleReason["code"] | "given", string>;

const wordings: Record<Locale, Wording> = {
  en: {
    given: "Reason given",
    rejected: "A reviewer rejected it.",
    changes_requested: "A reviewer asked for changes.",
    held: "A reviewer has already rejected this kind of action on this target.",
    replaced_by_edit: "A reviewer changed this call, and the changed version replaces it.",
    hold_needs_approval:
      "A recent call like this one was refused, changed or left in doubt, so a person must approve it.",
    edited: "A reviewer changed the arguments, so a person must approve the new version.",
    local_prompt:
      "The answer is left to the agent's own prompt, where the gate verifies nobody and counts no vote.",
    paths_changed: "A path now leads somewhere else, so it must be approved again.",
    votes_lapsed: "Someone who approved it can no longer do so, and it needs another approval.",
    no_approvers: "It would need a person's approval, and the policy names no approvers.",
    frozen: "A person has frozen this run, agent or tenant.",
    stopped: "A person stopped it, or its run.",
    effect_reported:
      "A person recorded that it had no effect, but its executor then reported that it succeeded. Its budget is charged again. A person must check that it was not done twice.",
    no_effect_reported:
      "A person recorded that it took effect, but its executor then reported that it had none. Its budget stays spent. A person must check again.",
    not_decided: "Nobody decided in time, which counts as a no.",
    not_claimed: "It was cleared to run, but nothing ran it in time.",
    not_reported: "It started, and its end was never reported.",
    reported_unknown: "It started, and ended with an error that leaves its effect unknown.",
    restored:
      "The store was restored from a backup in which this was unfinished, so it may have run already.",
    cancelled: "It was cancelled.",
    handled: "A person did it by hand.",
    resolved: "A person checked what happened and recorded the outcome.",
  },
  "pt-BR": {
    given: "Motivo informado",
    rejected: "Uma pessoa revisou e rejeitou a ação.",
    changes_requested: "Uma pessoa revisou e pediu alterações.",
    held: "Uma pessoa já rejeitou esse tipo de ação para este alvo.",
    replaced_by_edit: "Uma pessoa alterou esta chamada, e a versão alterada a substitui.",
    hold_needs_approval:
      "Uma chamada recente como esta foi recusada, alterada ou ficou em dúvida, por isso uma pessoa precisa aprovar.",
    edited: "Os argumentos foram alterados, por isso uma pessoa precisa aprovar a nova versão.",
    local_prompt:
      "A resposta fica com o terminal do próprio agente, onde o askfirst não verifica ninguém nem conta voto.",
    paths_changed: "Um caminho agora leva a outro lugar, por isso é preciso aprovar de novo.",
    votes_lapsed: "Quem aprovou não pode mais fazê-lo, e é preciso outra aprovação.",
    no_approvers: "Seria preciso a aprovação de uma pessoa, e a política não indica quem aprova.",
    frozen: "Uma pessoa congelou esta execução, este agente ou esta organização.",
    stopped: "Uma pessoa parou esta ação, ou a execução de que ela faz parte.",
    effect_reported:
      "Uma pessoa registrou que não houve efeito, mas o executor depois informou sucesso. O orçamento foi debitado de novo. Uma pessoa precisa verificar se a ação não foi feita duas vezes.",
    no_effect_reported:
      "Uma pessoa registrou que houve efeito, mas o executor depois informou que não houve. O orçamento continua gasto. Uma pessoa precisa verificar de novo.",
    not_decided: "Ninguém decidiu a tempo, o que vale como um não.",
    not_claimed: "A ação foi liberada, mas nada a executou a tempo.",
    not_reported: "A ação começou, e o seu fim nunca foi informado.",
    reported_unknown: "A ação começou e terminou com um erro que deixa o efeito desconhecido.",
    restored:
      "Os dados foram restaurados de um backup em que esta ação não tinha terminado, por isso ela pode já ter sido executada.",
    cancelled: "A ação foi cancelada.",
    handled: "Uma pessoa fez isso manualmente.",
    resolved: "Uma pessoa verificou o que aconteceu e registrou o resultado.",
  },
};

function isLifecycle(reason: Reason): reason is LifecycleReason {
  return Object.hasOwn(wordings.en, reason.code);
}

/** A person's own words, set apart from the gate's. */
export function quoted(text: string | undefined, locale: Locale): string {
  return text ? ` ${wordings[locale].given}: "${visible(text.replace(/\s+/g, " "))}".` : "";
}

export function wordReason(reason: Reason, locale: Locale): string {
  if ("flaw" in reason) return wordDrill(reason, locale);
  if (!isLifecycle(reason)) return wordPolicyReason(reason, locale);
  if ("cause" in reason)
    return `${wordReason(reason.cause, locale)} ${wordings[locale][reason.code]}`;
  return wordings[locale][reason.code] + quoted("text" in reason ? reason.text : undefined, locale);
}
