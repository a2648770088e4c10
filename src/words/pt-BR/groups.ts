import type { Words } from "../index.ts";

export const groups: Words["groups"] = {
  exclusions: {
    not_found: "Ela não existe, ou você não pode vê-la.",
    settled: "Ela já não espera por uma decisão.",
    changed: "Ela mudou depois que você a viu.",
    not_eligible: "Ela precisa de outra pessoa.",
    suggestion: "É uma sugestão, para uma pessoa executar.",
    quorum: "Ela precisa de várias pessoas.",
    passkey: "Ela exige a sua chave de acesso.",
    origin: "Um valor dela foi sinalizado.",
    signal: "Ela tem um sinal de risco.",
    hidden: "Ela tem valores pessoais ou secretos, que a tabela não mostra.",
    shortened: "Ela é longa demais para caber inteira na tabela.",
  },
  columns: {
    amount: "Valor",
    recipients: "Destinatários",
    user: "Em nome de",
    rationale: "Palavras do agente",
    evidence: "Evidências do agente",
    fact: (name) => `Fato ${name}`,
    realPath: (name) => `${name} na verdade é`,
    outside: (name) => `${name} (externo)`,
    host: (name) => `${name} vai para`,
    effect: (name) => `O que ${name} faz`,
    unverified: (name) => `${name} (sem verificação)`,
  },
  edited: "Um revisor editou a chamada do agente.",
  frozen: "Congelada: mesmo aprovada, só começa quando alguém descongelar.",
  inGroup: "em grupo",
  notOneGroup: "Um grupo reúne pedidos de um só agente, execução e ferramenta. Nada foi aprovado.",
  wrongTotal: (currency) =>
    `Digite o total em ${currency} das ações que você aprova. Nada foi aprovado.`,
  wrongCount: "Digite quantas ações você aprova. Nada foi aprovado.",
};
