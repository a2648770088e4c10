import type { Words } from "../index.ts";

const NO_RETRY =
  "Não tente de novo, não divida em partes nem use outra ferramenta para o mesmo fim.";

export const nextStep: Words["nextStep"] = {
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
    observed: ({ summary }) => [
      "Ainda não executada. A ferramenta é apenas observada, então será executada uma vez; não a reenvie.",
      `A ação "${summary}" aguarda a execução, sem revisão.`,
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
      `Bloqueada; nada foi executado. ${why} ${NO_RETRY} Diga ao usuário que não foi feito.`,
      `A ação "${summary}" não é permitida e não foi feita.`,
    ],
    malformed: ({ why }) => [
      `Bloqueada; nada foi executado. ${why} Não a repita sem alterações. Uma chamada corrigida é decidida do zero.`,
      "O pedido estava incompleto ou incorreto e não foi feito.",
    ],
    rejected: ({ summary, why, team }) => [
      `Rejeitada; nada foi executado. ${why} ${NO_RETRY} Diga ao usuário que foi recusada.`,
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
