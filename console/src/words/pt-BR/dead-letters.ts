import type { deadLetters as en } from "../en/dead-letters.ts";

export const deadLetters: typeof en = {
  lead: "Notificações que não puderam ser entregues. Corrija a causa e reenvie.",
  none: "Nenhuma falha de entrega",
  noneHint: "Uma notificação aparece aqui quando as tentativas de entrega terminam.",
  retry: "Reenviar",
  retryShown: (count) => `Reenviar estas ${count}`,
  retried: "De volta à fila de envio. O que falhar de vez aparece aqui de novo.",
  attempts: (count) => (count === 1 ? "1 tentativa" : `${count} tentativas`),
  failing: (channel, count, since) =>
    `${channel}: ${count} ${count === 1 ? "notificação não foi entregue" : "notificações não foram entregues"}, a mais antiga de ${since}.`,
  stillTrying: "As tentativas continuam. Quando terminarem, elas aparecem aqui.",
  noSender: "Ninguém tentou enviá-las. Confira se há um servidor em execução com este canal.",
  channels: { slack: "Slack", email: "E-mail", webhook: "Webhook" },
  events: {
    "action.unstaffed": "Faltam pessoas para aprovar",
    "audit.checkpoint": "Ponto de verificação da auditoria",
    "message.refresh": "Atualização de uma mensagem",
  },
};
