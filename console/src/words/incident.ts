import { inBoth } from "./languages.ts";

export const incident = inBoth(
  {
    title: "Incident",
    lead: "Should this not have run?",
    mark: "Mark as an incident",
    hint: "The mark is audited, and feeds the next review of the policy. It stops nothing: to stop the agent, freeze it.",
    what: "What went wrong",
    marked: "Marked as an incident",
    clear: "Take the mark back",
    why: "Why",
  },
  {
    title: "Incidente",
    lead: "Isto não deveria ter sido executado?",
    mark: "Marcar como incidente",
    hint: "A marcação é auditada e entra na próxima revisão da política. Ela não interrompe nada: para parar o agente, congele-o.",
    what: "O que deu errado",
    marked: "Marcada como incidente",
    clear: "Retirar a marcação",
    why: "Motivo",
  },
);
