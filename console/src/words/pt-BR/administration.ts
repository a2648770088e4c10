import type { Words } from "../index.ts";

export const administration: Words["administration"] = {
  guarded: (quorum, role) =>
    `Uma política mais permissiva, um novo papel ou uma chave poderosa aguarda ${quorum === 1 ? "outra pessoa" : `outras ${quorum} pessoas`} com o papel ${role}.`,
  unguarded:
    "Uma só pessoa com o papel admin pode afrouxar esta política ou incluir quem aprova. Para exigir uma segunda, inclua “administration” nela.",
  waiting: "Ainda não foi aplicado. Aguarda a aprovação de outra pessoa:",
  keyWaits: "Ela só funciona depois que outra pessoa aprovar.",
  withdraw: "Retirar",
  history: "Histórico",
  active: "Ativa",
  first: "A primeira política.",
  rollback: "Reversão",
  looser: "Mais permissiva",
  noLooser: "Nada afrouxado",
  whatLoosened: "O que ficou mais permissivo",
  by: (name) => `por ${name}`,
  approvedBy: (names) => `aprovada por ${names}`,
  overridden: "Quem opera o servidor aplicou isto sem aprovação:",
  allChanges: (count) => `Todas as ${count} alterações`,
  rollBack: "Voltar a esta",
  rollBackHint:
    "Vale de imediato para todos os agentes, ou aguarda se for mais permissiva e exigir aprovação. As chamadas em espera continuam em espera. Nenhum arquivo é alterado.",
  proposals: "Propostas",
  proposalsLead:
    "A partir do que foi decidido nos últimos 90 dias. “askfirst recalibrate --patch” as escreve no arquivo da política.",
  noProposals: "Ainda não há o que propor.",
  kinds: { loosen: "Pedir menos", tighten: "Pedir mais" },
  evidence: "Evidências",
  incident: (number) => `Incidente ${number}`,
};
