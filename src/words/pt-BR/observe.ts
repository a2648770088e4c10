import type { Words } from "../index.ts";

export const observe: Words["observe"] = {
  would: {
    ask: "Apenas observada: nada permitiu nem aprovou esta chamada. Ela teria pedido aprovação.",
    block: "Apenas observada: nada permitiu nem aprovou esta chamada. Ela teria sido bloqueada.",
  },
  everything: "todas as ferramentas",
  undeclared: "todas as ferramentas que a política não declara",
  more: (count) => `mais ${count}`,
  unenforced: (what) =>
    `A política não é aplicada, apenas observa: ${what}. Chamadas que pediriam aprovação ou seriam bloqueadas são executadas mesmo assim.`,
};
