import type { lists as en } from "../en/lists.ts";

export const lists: typeof en = {
  waiting: (count, shown) =>
    count === 0
      ? "Nada espera por você."
      : count === 1
        ? "1 ação espera por você."
        : `${shown} ações esperam por você, as mais urgentes primeiro.`,
  freezes: (count) => `${count} ${count === 1 ? "congelamento" : "congelamentos"} em vigor.`,
  search: "Buscar ações",
  scope: "Para quem",
  mine: "Para mim",
  everyone: "Para todos",
  urgency: "Urgência",
  anyUrgency: "Qualquer urgência",
  state: "Situação",
  anyState: "Todas as situações",
  noMatch: "Nada encontrado",
  noMatchYet: "Nada entre os mais recentes. Mostre mais para buscar os anteriores.",
  allClear: "Tudo em dia",
  allClearHint: "Novos pedidos aparecem aqui assim que chegam.",
  select: (summary) => `Selecionar: ${summary}`,
  selected: (count) => `${count} ${count === 1 ? "selecionada" : "selecionadas"}`,
  selectAll: (count) => `Selecionar todas as ${count} exibidas`,
  unticked: "Estas mudaram depois que você as selecionou, e saíram da seleção:",
  decided: {
    approved: (by) => `Aprovada por ${by}`,
    rejected: (by) => `Rejeitada por ${by}`,
    sentBack: (by) => `Devolvida por ${by}`,
    covered: (by) => `Coberta por uma aprovação contínua de ${by}`,
  },
  clear: "Limpar",
  rejectSelected: "Rejeitar…",
  rejectMany: (count) => `Rejeitar ${count} ${count === 1 ? "ação" : "ações"}`,
  skipped: (count) =>
    `Não rejeitadas, porque mudaram ou foram decididas nesse meio-tempo: ${count}.`,
  stuck: "Paradas",
  emptyRole: "Papel vazio",
  emptyRoleHint: (role, count) =>
    `Ninguém tem o papel ${role}, e ${count} ${count === 1 ? "ação espera" : "ações esperam"} por ele.`,
  addSomeone: "Adicionar alguém",
  disputed: "Registros divergem",
  noExecutor: "Sem executor",
  historyLead: "Todas as ações que você pode ver, da mais recente à mais antiga.",
  liveLead:
    "O que os agentes fazem agora. Parar pede à ferramenta que interrompa, cancela o resto da execução e a congela.",
  runningNow: "Em execução agora",
  nothingRuns: "Nada em execução",
  nothingYet: "Nenhum agente agiu ainda.",
  nothingOfYoursRuns: "Nada que você possa ver está em execução",
  nothingElse: "Nada mais que você possa ver, entre as ações recentes.",
  latest: "Mais recentes",
  stopping: "Parada solicitada",
};
