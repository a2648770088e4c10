import { inBoth } from "./languages.ts";

export const lists = inBoth(
  {
    waiting: (count: number, shown: string) =>
      count === 0
        ? "Nothing waits for you."
        : `${shown} ${count === 1 ? "action waits" : "actions wait"} for you, the most urgent first.`,
    freezes: (count: number) => `${count} ${count === 1 ? "freeze is" : "freezes are"} in force.`,
    search: "Search actions",
    scope: "Whose",
    mine: "For me",
    everyone: "For anyone",
    urgency: "Urgency",
    anyUrgency: "Any urgency",
    state: "State",
    anyState: "Any state",
    noMatch: "Nothing matches",
    noMatchYet: "Nothing matches among the latest. Show more to look further back.",
    allClear: "All clear",
    allClearHint: "New requests appear here as they arrive.",
    select: (summary: string) => `Select: ${summary}`,
    selected: (count: number) => `${count} selected`,
    clear: "Clear",
    rejectSelected: "Reject…",
    rejectMany: (count: number) => `Reject ${count} ${count === 1 ? "action" : "actions"}`,
    skipped: (count: number) => `Not rejected, because changed or settled meanwhile: ${count}.`,
    stuck: "Stuck",
    emptyRole: "Empty role",
    emptyRoleHint: (role: string, count: number) =>
      `Nobody has the role ${role}, and ${count} ${count === 1 ? "action waits" : "actions wait"} for it.`,
    addSomeone: "Add someone",
    disputed: "Records disagree",
    noExecutor: "No executor",
    historyLead: "Every action that you may see, the latest first.",
    liveLead:
      "What agents are doing now. Stop aborts the tool, cancels the rest of its run and freezes that run.",
    runningNow: "Running now",
    nothingRuns: "Nothing is running",
    nothingYet: "No agent has acted yet.",
    latest: "Latest",
    stopping: "Stopped",
  },
  {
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
      "O que os agentes fazem agora. Parar interrompe a ferramenta, cancela o resto da execução e a congela.",
    runningNow: "Em execução agora",
    nothingRuns: "Nada em execução",
    nothingYet: "Nenhum agente agiu ainda.",
    latest: "Mais recentes",
    stopping: "Parada",
  },
);
