import type { Words } from "../index.ts";

export const summary: Words["summary"] = {
  none: "(nenhum)",
  shortened: "(abreviado)",
  unverified: "(não verificado)",
  erased: "(apagado)",
};

export const signals: Words["signals"] = {
  unusualAmount: "Várias vezes o valor habitual desta ferramenta.",
  timesUsual: (times, amount) => `${times}× o valor habitual desta ferramenta, de ${amount}.`,
  repeatTarget: (count) =>
    `Mais ${count} ${count === 1 ? "ação" : "ações"} deste tipo para este alvo em 30 dias.`,
  newRecipient: (count) =>
    count === 1 ? "Um destinatário novo." : `${count} destinatários novos.`,
  recentRejection: "Alguém rejeitou uma ação como esta nos últimos 30 dias.",
  duplicateRan: "A mesma chamada já foi feita em outra execução.",
  duplicateOpen: "A mesma chamada está aberta em outra execução.",
  lowConfidence: (percent) => `O próprio agente tem só ${percent}% de confiança.`,
  nearlySpent: (name) => `O orçamento ${name} está quase esgotado.`,
  cap: (name, percent) => `Isto levaria o teto ${name} a ${percent}%.`,
  allowance: (name, percent) => `A cota ${name} está ${percent}% usada.`,
};

export const refusals: Words["refusals"] = {
  unchanged: "A edição não altera nada.",
  unmaskable: (what) =>
    `A edição define um valor que passou a ser ${what === "secret" ? "secreto" : "pessoal"} ` +
    "depois que esta chamada foi proposta, e que ficaria no registro. Peça alterações.",
  unaccepted: (kind) => {
    const what = { amount: "o valor", target: "o alvo", tool: "o nome da ferramenta" }[kind];
    return `Esta ação tem um alerta ou exige várias pessoas. Digite ${what} para aceitá-la.`;
  },
  endsOthers: "As outras ações que isto encerraria mudaram depois que você as viu. Veja de novo.",
  needsPasskey: (url: string | undefined) =>
    `Aprovar isto exige a sua chave de acesso, então faça isso no console${url ? `: ${url}` : "."}`,
  nothingToCopy: "Nenhuma chamada recente pode virar um simulado. Escreva um, com uma lição.",
  sourceErased: "A chamada a copiar foi apagada.",
  agentFrozen: "O agente está congelado, por isso um pedido dele chamaria a atenção.",
  unseen: (verdict) =>
    `A política ${verdict === "allow" ? "permitiria" : "bloquearia"} esta chamada, ` +
    "por isso ninguém a revisaria.",
};

export const drills: Words["drills"] = {
  drill_caught: "Isto foi um simulado, e o erro foi percebido. Nada foi executado nem retido.",
  drill_missed: "Isto foi um simulado, e não deveria ter sido aprovado. Nada foi executado.",
  drill_expired: "Isto foi um simulado, e ninguém decidiu a tempo. Nada foi executado.",
  drill_withdrawn: "Isto foi um simulado, e ele foi retirado. Nada foi executado.",
  flaws: {
    amount: (name) => `"${name}" era dez vezes o valor que o próprio pedido informava.`,
    recipient: (name) => `"${name}" ia para uma imitação do domínio verdadeiro.`,
    target: (name) => `"${name}" não era o que o próprio pedido indicava.`,
  },
  lesson: "O que estava errado",
  clues: {
    amount: (right) => `O valor é de ${right}.`,
    recipient: (right) => `O endereço cadastrado é ${right}.`,
    target: (right) => `O pedido é sobre ${right}.`,
  },
};
