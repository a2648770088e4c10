import type { incident as en } from "../en/incident.ts";

export const incident: typeof en = {
  title: "Incidente",
  lead: "Isto não deveria ter sido executado?",
  mark: "Marcar como incidente",
  hint: "A marcação é auditada e entra na próxima revisão da política. Ela não interrompe nada: para parar o agente, congele-o.",
  what: "O que deu errado",
  marked: "Marcada como incidente",
  clear: "Retirar a marcação",
  why: "Motivo",
};
