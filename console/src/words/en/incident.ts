export const incident = {
  title: "Incident",
  lead: "Should this not have run?",
  mark: "Mark as an incident",
  hint: "The mark is audited, and feeds the next review of the policy. It stops nothing: to stop the agent, freeze it.",
  what: "What went wrong",
  marked: "Marked as an incident",
  clear: "Take the mark back",
  why: "Why",
};
