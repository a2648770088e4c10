import type { Words } from "../index.ts";

export const channels: Words["channels"] = {
  alerts: {
    "action.pending": "Aprovação necessária",
    "action.edited": "Editada: aprovação necessária",
    "action.redecided": "Alterada: aprovação necessária",
    "action.reminded": "Lembrete: aprovação necessária",
    "action.escalated": "Escalada: aprovação necessária",
    "action.unstaffed": "Faltam pessoas para aprovar",
    "action.expired": "Expirou: nada foi executado",
    "action.unknown": "Resultado incerto: verifique",
    "action.contradicted": "Um relato tardio contradiz o resultado registrado: verifique",
  },
  states: {
    pending: "Aprovação necessária",
    approved: "Aprovada",
    running: "Aprovada e em execução",
    succeeded: "Concluída",
    failed: "Falhou, sem efeito",
    unknown: "Resultado incerto: verifique",
    blocked: "Bloqueada",
    rejected: "Rejeitada",
    expired: "Expirou: nada foi executado",
    cancelled: "Cancelada",
    handled: "Feita à mão",
  },
  suggestion: "Sugestão: faça à mão",
  amount: "Valor",
  target: "Alvo",
  recipients: "Destinatários",
  agent: "Agente",
  deadline: "Decidir até",
  needs: "Precisa de",
  approvals: (count, roles) =>
    `${count} ${count === 1 ? "aprovação" : "aprovações"} de ${roles.join(", ")}`,
  approvedBy: "Aprovada por",
  rejectedBy: "Rejeitada por",
  revision: "Revisão",
  edited: (revision) => `${revision}, alterada depois da proposta do agente`,
  editNote: "Nota de quem editou",
  why: "Por que pede aprovação",
  outcome: "Resultado",
  signals: "Sinais",
  arguments: "Argumentos",
  paths: "Aonde os caminhos realmente levam",
  original: "Como foi proposta",
  facts: "Fatos",
  unverifiedFacts: "Fatos (não verificados)",
  rationale: "Justificativa do agente (não verificada)",
  evidence: "Evidências do agente (não verificadas)",
  masked: "Valores pessoais e secretos ficam ocultos aqui.",
  shortened: "Isto está abreviado. Revise para ver tudo.",
  silence: "Se ninguém decidir a tempo, nada é executado.",
  unstaffed: (roles) =>
    `Há poucas pessoas com o papel ${roles.join(", ")} presentes e aptas a aprovar esta ação.`,
  review: "Revisar",
  open: "Abrir no console",
  digest: (count, agent) => `Mais ${count} ${count === 1 ? "ação" : "ações"} de ${agent}`,
  burst: (count, tool, agent) =>
    `${count} ${count === 1 ? "chamada" : "chamadas"} de ${tool} em uma execução de ${agent}`,
  digestTitle: "Resumo",
  digestWhy: "Este agente gerou muitas mensagens em pouco tempo, por isso estas vêm juntas.",
  andMore: (count) => `E mais ${count} no console.`,
  linkIsYours:
    "O link dá acesso à sua conta, então não encaminhe este e-mail. Abri-lo não decide nada.",
  passkey: {
    "passkey.enrolled": "Uma chave de acesso foi adicionada à sua conta",
    "passkey.removed": "Uma chave de acesso foi removida da sua conta",
    lead: (time: string) =>
      `Isso foi em ${time}. Se você não esperava por isso, avise já um administrador.`,
  },
  test: "Este é um teste do askfirst. O canal funciona, e não há nada a decidir.",
};

export const appealAlert: Words["appealAlert"] = {
  filed: "Recurso a responder",
  overdue: "Atrasado: recurso a responder",
  lead: (count, deadline) =>
    count === 1
      ? `Alguém pede que uma pessoa examine uma decisão automatizada. Prazo: ${deadline}.`
      : `${count} decisões automatizadas receberam recurso. Prazo mais próximo: ${deadline}.`,
};

export const slack: Words["slack"] = {
  approve: "Aprovar",
  done: "Marcar como feita",
  edit: "Editar",
  reject: "Rejeitar",
  close: "Fechar",
  save: "Salvar",
  working: "Processando…",
  reason: "Motivo, que o agente recebe",
  scope: "O que impedir",
  scopes: {
    target: "Este tipo de ação para este alvo",
    call: "Só esta chamada",
    changes: "Nada: pedir alterações ao agente",
  },
  editCounts:
    "Salvar conta como a sua aprovação, a menos que você aumente um valor ou mude o destino do dinheiro.",
  minorUnits: "Em unidades menores, como centavos.",
  asJson: "Em JSON.",
  notANumber: "Digite um número sem separador de milhar, como 1250,50.",
  notABoolean: "Digite true ou false.",
  notJson: "Isto não é um JSON válido.",
  needsPasskey: "Aprovar isto exige a sua chave de acesso, então faça isso no console.",
  tooLong: "Isto é longo demais para o Slack. Decida no console.",
  needsAcceptance: "Esta ação tem um alerta ou precisa de várias pessoas, e um clique não basta.",
  typeIt: {
    amount: "Digite o valor",
    target: "Digite o alvo",
    tool: "Digite o nome da ferramenta",
  },
  mismatch: "O que você digitou não confere, e nada foi registrado.",
  confirmEdit: "Nada foi salvo ainda. Confira o resultado da edição e salve de novo.",
  asEdited: "Com a edição",
  editEnds: (count) =>
    `Salvar também encerra ${count} ${count === 1 ? "chamada idêntica" : "chamadas idênticas"}:`,
  scopeEnds: (scope, count) =>
    `“${scope}” também encerra ${count} ${count === 1 ? "outra ação" : "outras ações"}:`,
  needsReview: "É preciso olhar com mais atenção antes de aprovar. Clique em Revisar.",
  secrets: "Valores secretos continuam ocultos. O console pode revelá-los.",
  noLongerYours: "Esta ação não está mais com você.",
  unknownAction: "Esta ação não existe aqui.",
  recorded: "Registrado.",
  signInAgain: (url) =>
    `A conta da empresa precisa confirmar seus papéis de novo. Entre em ${url} e tente outra vez.`,
  stranger:
    "O e-mail da sua conta do Slack não está no diretório, por isso você não pode decidir. Quem administra pode incluir você.",
  needsRole: (roles) => `Você não pode decidir: é preciso o papel ${roles.join(" ou ")}.`,
  actedForYou: "O agente agiu em seu nome, por isso outra pessoa precisa decidir.",
  raised: "Você aumentou o valor ou mudou quem o recebe, por isso outras pessoas precisam aprovar.",
  otherRole: "As aprovações que faltam precisam de outro papel.",
  voted: "Você já aprovou. Falta outra pessoa.",
  stale: "A ação mudou depois que você a viu, e nada foi registrado. Veja-a de novo.",
  settled: (state) => `Esta ação não espera mais uma decisão: ${state.toLowerCase()}.`,
  failed: "Não foi possível concluir. Veja a ação antes de tentar de novo.",
};
