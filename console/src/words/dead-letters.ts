import { inBoth } from "./languages.ts";

export const deadLetters = inBoth(
  {
    lead: "Notifications that could not be delivered. Put the cause right, then retry them.",
    none: "No dead letters",
    noneHint: "A notification is listed here once the gate has given up on it.",
    retry: "Retry",
    retryShown: (count: number) => `Retry these ${count}`,
    retried: "Back in the outbox. Whatever fails for good will be listed here again.",
    attempts: (count: number) => (count === 1 ? "1 attempt" : `${count} attempts`),
    openAction: "Open the action",
    channels: { slack: "Slack", email: "Email", webhook: "Webhook" },
    events: {
      "action.unstaffed": "Not enough approvers",
      "audit.checkpoint": "Audit checkpoint",
      "message.refresh": "Update of a message",
    },
  },
  {
    lead: "Notificações que não puderam ser entregues. Corrija a causa e reenvie.",
    none: "Nenhuma falha de entrega",
    noneHint: "Uma notificação aparece aqui quando as tentativas de entrega terminam.",
    retry: "Reenviar",
    retryShown: (count) => `Reenviar estas ${count}`,
    retried: "De volta à fila de envio. O que falhar de vez aparece aqui de novo.",
    attempts: (count) => (count === 1 ? "1 tentativa" : `${count} tentativas`),
    openAction: "Abrir a ação",
    channels: { slack: "Slack", email: "E-mail", webhook: "Webhook" },
    events: {
      "action.unstaffed": "Faltam pessoas para aprovar",
      "audit.checkpoint": "Ponto de verificação da auditoria",
      "message.refresh": "Atualização de uma mensagem",
    },
  },
);
