export const deadLetters = {
  lead: "Notifications that could not be delivered. Put the cause right, then retry them.",
  none: "No dead letters",
  noneHint: "A notification is listed here once the gate has given up on it.",
  retry: "Retry",
  retryShown: (count: number) => `Retry these ${count}`,
  retried: "Back in the outbox. Whatever fails for good will be listed here again.",
  attempts: (count: number) => (count === 1 ? "1 attempt" : `${count} attempts`),
  failing: (channel: string, count: number, since: string) =>
    `${channel}: ${count} ${count === 1 ? "notification is" : "notifications are"} not getting through, the oldest from ${since}.`,
  stillTrying: "The gate is still trying, and lists them here once it gives up.",
  noSender: "Nothing has tried to send them. Check that a server runs with this channel set up.",
  channels: { slack: "Slack", email: "Email", webhook: "Webhook" },
  events: {
    "action.unstaffed": "Not enough approvers",
    "audit.checkpoint": "Audit checkpoint",
    "message.refresh": "Update of a message",
  },
};
