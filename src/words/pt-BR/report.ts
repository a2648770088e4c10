import type { Words } from "../index.ts";

export const report: Words["report"] = {
  title: "Relatório de supervisão",
  period: (since, until) => `${since} a ${until} (UTC)`,
  flags: "Precisa de atenção",
  noFlags: "Nada chama a atenção neste período.",
  nothing: "Nada foi decidido neste período.",
  calls: "Chamadas",
  allowed: "Permitidas",
  covered: "Aprovação contínua",
  observed: "Só observadas",
  asked: "Pedidos",
  blocked: "Bloqueadas",
  approved: "Aprovadas",
  edited: "Editadas",
  rejected: "Rejeitadas",
  expired: "Expiradas",
  refused: "Rejeitadas ou editadas",
  outcomes: "Resultados",
  decisions: "Decisões",
  median: "Tempo mediano",
  p90: "Percentil 90",
  hasty: "Rápidas demais",
  timeToDecide: "Tempo para decidir",
  trend: (days) =>
    `Resultados por ${days > 7 ? `${days / 7} semanas` : days > 1 ? "semana" : "dia"}`,
  under: (time) => `Menos de ${time}`,
  between: (from, to) => `${from} a ${to}`,
  over: (time) => `${time} ou mais`,
  sections: {
    tools: "Por ferramenta",
    classes: "Por classe",
    tenants: "Por organização",
    queues: "Por fila",
    reviewers: "Por revisor",
  },
  names: {
    tools: "Ferramenta",
    classes: "Classe",
    tenants: "Organização",
    queues: "Fila",
    reviewers: "Revisor",
  },
  drillsCaught: "Simulados percebidos",
  outOf: (part, whole) => `${part} de ${whole}`,
  drillsExpired: (count) => `expirados: ${count}`,
  incidents: "Incidentes",
  action: "Ação",
  marked: "Marcado em",
  ran: "Como foi executada",
  unattended: "Sem supervisão",
  afterApproval: "Após aprovação",
  kinds: {
    rubber_stamp: "Quase sempre aprovado",
    hasty_reviewer: "Mais rápido que a leitura",
    irreversible_allowed: "Irreversível, mas permitido",
    undeclared_tool: "Ferramenta não declarada",
    not_enforced: "Política não aplicada",
    observed_calls: "Executadas sem controle",
    stale_score: "Risco a revisar",
  },
  findings: {
    rubberStamp: (name, refused, decided) =>
      `A fila ${name} rejeitou ou editou ${refused} de ${decided} pedidos. Ou eles dispensam uma pessoa, ou ninguém os lê: um simulado mostra qual é o caso.`,
    hasty: (name, hasty, approved) =>
      `${name} deu ${hasty} de ${approved} aprovações em menos tempo do que leva a leitura do pedido.`,
    irreversible: (name, count, calls) =>
      `${name} rodou sem supervisão ${count === 1 ? "uma vez" : `${calls} vezes`} quando o modelo a considerava irreversível. Confira o seu risco.`,
    undeclared: (name, calls) =>
      `${name} foi bloqueada ${calls} vezes porque a política não a declara. Declare-a ou retire-a do agente.`,
    observed: (name, calls) =>
      `Chamadas de ${name} que teriam pedido aprovação ou sido bloqueadas, e foram apenas observadas: ${calls}.`,
    neverReviewed: (name) =>
      `${name} está em uso há mais de um trimestre, e o seu risco não tem data de revisão.`,
    stale: (name, reviewed) =>
      `O risco de ${name} foi revisado pela última vez em ${reviewed}, há mais de um trimestre.`,
  },
};
