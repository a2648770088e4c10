import type { Locale } from "../policy/locale.ts";

const en = {
  unchanged: "The edit changes nothing.",
  unmaskable: (what: "secret" | "personal") =>
    `The edit sets a value that became ${what} after this call was proposed, and would be logged. ` +
    "Request changes instead.",
  unaccepted: (kind: "amount" | "target" | "tool"): string =>
    `This action is flagged or needs several people. Type its ${kind} to accept it.`,
  endsOthers: "What else this would end has changed since you saw it. Look at it again.",
  nothingToCopy: "No recent call can be turned into a drill. Write one, with a lesson.",
  sourceErased: "The call to copy has been erased.",
  agentFrozen: "The agent is frozen, so an ask from it would stand out.",
  unseen: (verdict: "allow" | "block"): string =>
    `The policy would ${verdict} this call, so no reviewer would see it.`,
};

const ptBR: typeof en = {
  unchanged: "A edição não altera nada.",
  unmaskable: (what) =>
    `A edição define um valor que passou a ser ${what === "secret" ? "secreto" : "pessoal"} ` +
    "depois que esta chamada foi proposta, e que ficaria no registro. Peça alterações.",
  unaccepted: (kind) => {
    const what = { amount: "o valor", target: "o alvo", tool: "o nome da ferramenta" }[kind];
    return `Esta ação tem um alerta ou exige várias pessoas. Digite ${what} para aceitá-la.`;
  },
  endsOthers: "As outras ações que isto encerraria mudaram depois que você as viu. Veja de novo.",
  nothingToCopy: "Nenhuma chamada recente pode virar um simulado. Escreva um, com uma lição.",
  sourceErased: "A chamada a copiar foi apagada.",
  agentFrozen: "O agente está congelado, por isso um pedido dele chamaria a atenção.",
  unseen: (verdict) =>
    `A política ${verdict === "allow" ? "permitiria" : "bloquearia"} esta chamada, ` +
    "por isso ninguém a revisaria.",
};

/** Why a person's edit, vote or drill was refused, where the fault's code does not say enough. */
export const refusals: Record<Locale, typeof en> = { en, "pt-BR": ptBR };
