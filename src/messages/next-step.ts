import { type ActionRecord, isDisputed } from "../actions/record.ts";
import type { State } from "../actions/state.ts";
import type { Json } from "../json/value.ts";
import type { Locale, Reader } from "../policy/locale.ts";
import { formatTime } from "./format.ts";
import { quoted } from "./reason.ts";
import { visible } from "./visible.ts";

/** States, split where the model should do something different. */
type Situation = State | "suggested" | "malformed" | "sentBack" | "disputed";

interface Parts {
  summary: string;
  why: string;
  team: string;
  until: string;
}

interface Wording {
  /** For the model, then for the end user. */
  situations: Record<Situation, (parts: Parts) => [string, string]>;
  edited(args: string, ran: boolean): string;
  and: string;
}

const NO_RETRY = "Do not retry it, split it up or try another tool for the same effect.";

const en: Wording = {
  and: " and ",
  edited: (args, ran) =>
    `A reviewer changed the arguments. What ${ran ? "ran" : "now stands"}: ${args}. Tell the user, and do not send the original call again.`,
  situations: {
    pending: ({ summary, why, team, until }) => [
      `Not run yet: this call is waiting for approval from ${team} until ${until}. ${why} Do not send it again or work around it. Tell the user that it is pending.`,
      `"${summary}" is waiting for approval from the ${team} team. If nobody decides by ${until}, it will not happen.`,
    ],
    suggested: ({ summary, team, until }) => [
      `Not run: only a person may do this. It was passed to ${team} as a suggestion, open until ${until}. Do not send it again or work around it. Tell the user who has it.`,
      `"${summary}" was passed to the ${team} team, who can do it by hand until ${until}.`,
    ],
    approved: ({ summary }) => [
      "Cleared, but not run yet. It will run once; do not send it again.",
      `"${summary}" is cleared and waiting to be carried out.`,
    ],
    running: ({ summary }) => [
      "It is running now. Do not send it again.",
      `"${summary}" is being carried out.`,
    ],
    succeeded: ({ summary }) => ["It ran and succeeded.", `"${summary}" was done.`],
    failed: ({ summary }) => [
      "It failed and had no effect. Trying again is a new call, which is decided afresh.",
      `"${summary}" failed, and nothing was changed.`,
    ],
    unknown: ({ summary, why }) => [
      `It may or may not have taken effect. ${why} Do not send it again. Tell the user that a person must check.`,
      `It is not known whether "${summary}" took effect. A person needs to check.`,
    ],
    disputed: ({ summary, why }) => [
      `Treat it as done. ${why} Do not send it again.`,
      `"${summary}" counts as done, but the records disagree. A person needs to check.`,
    ],
    blocked: ({ summary, why }) => [
      `Blocked; nothing ran. ${why} ${NO_RETRY} Tell the user that it was not done.`,
      `"${summary}" is not allowed, and was not done.`,
    ],
    malformed: ({ why }) => [
      `Blocked; nothing ran. ${why} Do not retry it unchanged. A corrected call is decided afresh.`,
      "The request was incomplete or incorrect, and was not done.",
    ],
    rejected: ({ summary, why, team }) => [
      `Rejected; nothing ran. ${why} ${NO_RETRY} Tell the user that it was declined.`,
      `"${summary}" was declined by the ${team} team.`,
    ],
    sentBack: ({ summary, why, team }) => [
      `Not run. ${why} Do not retry it unchanged. You may propose a corrected call, which a person must approve.`,
      `The ${team} team asked for changes to "${summary}", so it was not done.`,
    ],
    expired: ({ summary, why }) => [
      `Expired; nothing ran. ${why} Do not retry it unless the user asks. Tell the user that it was not done.`,
      `"${summary}" ran out of time, and was not done.`,
    ],
    cancelled: ({ summary, why }) => [
      `Nothing ran. ${why} Do not retry it unless the user asks.`,
      `"${summary}" was cancelled.`,
    ],
    handled: ({ summary, why, team }) => [
      `${why} Do not do it again.`,
      `"${summary}" was done by the ${team} team.`,
    ],
  },
};

const NAO_REPITA =
  "Não tente de novo, não divida em partes nem use outra ferramenta para o mesmo fim.";

const ptBR: Wording = {
  and: " e ",
  edited: (args, ran) =>
    `Uma pessoa alterou os argumentos. O que ${ran ? "foi executado" : "vale agora"}: ${args}. Avise o usuário e não reenvie a chamada original.`,
  situations: {
    pending: ({ summary, why, team, until }) => [
      `Ainda não executada: esta chamada aguarda a aprovação de ${team} até ${until}. ${why} Não a reenvie nem a contorne. Diga ao usuário que ela está pendente.`,
      `"${summary}" aguarda a aprovação da equipe “${team}”. Se ninguém decidir até ${until}, a ação não será feita.`,
    ],
    suggested: ({ summary, team, until }) => [
      `Não executada: só uma pessoa pode fazer isso. Foi encaminhada a ${team} como sugestão, válida até ${until}. Não a reenvie nem a contorne. Diga ao usuário com quem ela está.`,
      `A ação "${summary}" foi encaminhada à equipe “${team}”, que pode fazê-la manualmente até ${until}.`,
    ],
    approved: ({ summary }) => [
      "Liberada, mas ainda não executada. Será executada uma vez; não a reenvie.",
      `A ação "${summary}" foi liberada e aguarda a execução.`,
    ],
    running: ({ summary }) => [
      "Está em execução. Não a reenvie.",
      `A ação "${summary}" está em andamento.`,
    ],
    succeeded: ({ summary }) => [
      "Foi executada com sucesso.",
      `A ação "${summary}" foi concluída.`,
    ],
    failed: ({ summary }) => [
      "Falhou e não teve efeito. Tentar de novo é uma nova chamada, decidida do zero.",
      `A ação "${summary}" falhou, e nada foi alterado.`,
    ],
    unknown: ({ summary, why }) => [
      `Pode ou não ter tido efeito. ${why} Não a reenvie. Diga ao usuário que uma pessoa precisa verificar.`,
      `Não se sabe se a ação "${summary}" teve efeito. Uma pessoa precisa verificar.`,
    ],
    disputed: ({ summary, why }) => [
      `Considere-a feita. ${why} Não a reenvie.`,
      `A ação "${summary}" consta como feita, mas os registros divergem. Uma pessoa precisa verificar.`,
    ],
    blocked: ({ summary, why }) => [
      `Bloqueada; nada foi executado. ${why} ${NAO_REPITA} Diga ao usuário que não foi feito.`,
      `A ação "${summary}" não é permitida e não foi feita.`,
    ],
    malformed: ({ why }) => [
      `Bloqueada; nada foi executado. ${why} Não a repita sem alterações. Uma chamada corrigida é decidida do zero.`,
      "O pedido estava incompleto ou incorreto e não foi feito.",
    ],
    rejected: ({ summary, why, team }) => [
      `Rejeitada; nada foi executado. ${why} ${NAO_REPITA} Diga ao usuário que foi recusada.`,
      `A ação "${summary}" foi recusada pela equipe “${team}”.`,
    ],
    sentBack: ({ summary, why, team }) => [
      `Não executada. ${why} Não a repita sem alterações. Você pode propor uma chamada corrigida, que uma pessoa terá de aprovar.`,
      `A equipe “${team}” pediu alterações na ação "${summary}", que por isso não foi feita.`,
    ],
    expired: ({ summary, why }) => [
      `Expirou; nada foi executado. ${why} Só tente de novo se o usuário pedir. Diga ao usuário que não foi feito.`,
      `O prazo da ação "${summary}" terminou, e ela não foi feita.`,
    ],
    cancelled: ({ summary, why }) => [
      `Nada foi executado. ${why} Só tente de novo se o usuário pedir.`,
      `A ação "${summary}" foi cancelada.`,
    ],
    handled: ({ summary, why, team }) => [
      `${why} Não faça de novo.`,
      `A ação "${summary}" foi feita pela equipe “${team}”.`,
    ],
  },
};

const wordings: Record<Locale, Wording> = { en, "pt-BR": ptBR };

const LONGEST_ARGS = 2000;

function situationOf({ state, mode, ending, basis }: ActionRecord): Situation {
  if (isDisputed({ ending })) return "disputed";
  if (state === "pending" && mode === "suggest") return "suggested";
  if (state === "blocked" && !ending && basis.code === "invalid_arguments") return "malformed";
  return ending?.code === "changes_requested" ? "sentBack" : state;
}

/** What the model should do next, and what its user should hear. `shown` is already masked. */
export function nextStep(
  action: ActionRecord,
  shown: { summary: string; why: string; args: Json },
  reader: Reader,
): { message: string; userMessage: string } {
  const words = wordings[reader.locale];
  const { state, expiresAt = 0, routing, originalArgs } = action;
  const team = [...new Set(routing?.seats.map((seat) => seat.role))].join(words.and);
  const until = state === "pending" ? formatTime(expiresAt, reader) : "";
  const parts = { summary: shown.summary, why: shown.why, team, until };
  const [message, userMessage] = words.situations[situationOf(action)](parts);
  if (originalArgs === undefined) return { message, userMessage };

  const text = JSON.stringify(shown.args);
  const args = visible(text.length > LONGEST_ARGS ? `${text.slice(0, LONGEST_ARGS)}…` : text);
  const edited = words.edited(args, state === "succeeded") + quoted(action.editNote, reader.locale);
  return { message: `${message} ${edited}`, userMessage };
}
