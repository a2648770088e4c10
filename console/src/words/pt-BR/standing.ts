import type { standing as en } from "../en/standing.ts";

export const standing: typeof en = {
  offer: "Sua aprovação também pode cobrir as próximas chamadas",
  give: "Aprovar e permitir outras assim",
  where: "Onde vale",
  scopes: { run: "Só nesta execução", agent: "Em qualquer execução deste agente" },
  until: "Por quanto tempo",
  calls: "Máximo de chamadas depois desta",
  amount: "Valor máximo no total, depois desta",
  upTo: (most) => `Até ${most}.`,
  outOfRange: (most) => `Escreva um número de 1 a ${most}.`,
  tooMuch: (most) => `A política permite no máximo ${most}.`,
  unseen:
    "Essas chamadas são executadas sem que ninguém as examine. Você pode revogar quando quiser.",
  noVote: "Ninguém votou nesta chamada.",
  seeAll: "Ver aprovações contínuas",
  lead: "Aprovações que também cobrem as próximas chamadas, e quanto cada uma já usou.",
  none: "Nenhuma aprovação contínua em vigor",
  noneHint: "Quando a política permite, a página da ação oferece uma.",
  inRun: (run) => `Só na execução ${run}`,
  givenBy: (by, time) => `Dada por ${by} em ${time}, ao aprovar:`,
  usedCalls: "Chamadas",
  usedAmount: "Valor",
  outOf: (used, most) => `${used} de ${most}`,
  spent: "Esgotada",
  revoke: "Revogar",
  revoked: (id) => `${id} foi revogada e não cobre mais chamadas.`,
};
