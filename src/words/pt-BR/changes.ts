import type { Words } from "../index.ts";

export const changes: Words["changes"] = {
  summaries: {
    policy: ({ policy = "" }) => `Ativar uma política mais permissiva, ${policy.slice(0, 12)}`,
    person: ({ email, gains }) =>
      gains ? `Dar a ${email} os papéis: ${gains}` : `Readmitir ${email}`,
    key: ({ name, roles }) => `Criar a chave ${name}, com os papéis: ${roles}`,
    passkey: ({ email }) =>
      `Dar a ${email} outra chave de acesso. Confirme antes que foi essa pessoa que a cadastrou`,
  },
  heading: "A alteração",
  labels: {
    requestedBy: "Pedida por",
    reason: "Motivo informado",
    email: "Pessoa",
    gains: "Ganharia",
    has: "Tem hoje",
    name: "Nome da chave",
    roles: "Papéis",
    tools: "Só para as ferramentas",
    passkey: "Chave de acesso",
    policy: "Nova política",
    replaces: "Substitui",
  },
  none: "nenhum",
  isRollback: "É a volta a uma política anterior.",
  looser: "Mais permissivo, ou sem prova de que não é",
  diff: "Todas as diferenças",
  places: { tools: "Ferramenta", budgets: "Orçamento", classes: "Classe", tenants: "Organização" },
  rule: (number) => `regra ${number}`,
  added: (place, now) => `${place}: incluiu-se ${now}`,
  removed: (place, was) => `${place}: removeu-se ${was}`,
  changed: (place, was, now) => `${place} passou de ${was} para ${now}`,
  exposure: "O máximo que pode rodar sem supervisão em 24 horas",
  money: "Dinheiro",
  writes: "Escritas",
  unbounded: "sem limite",
  anyCurrency: "qualquer moeda",
  unknown: "complexo demais para calcular",
  asBefore: (now) => `${now}, como antes`,
  backtest: "Teste retroativo",
  noCalls: "Não há chamadas recentes para repetir.",
  replayed: (calls, moved) =>
    `Chamadas recentes repetidas: ${calls}. Decididas de outro modo: ${moved}.`,
  verdicts: {
    allow: "rodar sem supervisão",
    ask: "pedir aprovação",
    block: "sofrer bloqueio",
    observe: "rodar apenas observada",
  },
  moved: (tool, calls, from, to) => `${tool}, em ${calls}: ${to}, em vez de ${from}.`,
  proposals: {
    rule: (rule) => `Incluir a regra ${rule}`,
    budget: (name, budget) => `Incluir o orçamento ${name}: ${budget}`,
    approvals: (approvals, days, reviewers) =>
      `Aprovações: ${approvals}. Dias: ${days}. Pessoas que revisaram: ${reviewers}.`,
    incidents: (incidents, sound) => `Incidentes: ${incidents}. Chamadas sem incidente: ${sound}.`,
    asks: (calls, before, after) =>
      `Chamadas passadas: ${calls}. Os pedidos de aprovação vão de ${before} para ${after}.`,
    refusals: (passed, refusals) =>
      `Permite ${passed} das ${refusals} chamadas já recusadas, editadas ou paradas.`,
    unlimited: (names) => `Não limita: ${names}.`,
  },
  own: "Esta alteração é sua, por isso outra pessoa precisa decidir.",
  uneditable:
    "Uma alteração do askfirst não pode ser editada. Rejeite-a, e quem a pediu poderá pedir de novo.",
};
