import { visible } from "../../messages/visible.ts";
import type { Locale } from "../../policy/locale.ts";
import type { Finding } from "./shape.ts";

// The exports and the console's page both read these, so that one figure has one name.
const en = {
  title: "Oversight report",
  period: (since: string, until: string) => `${since} to ${until} (UTC)`,
  flags: "Needs attention",
  noFlags: "Nothing stands out in this period.",
  nothing: "Nothing was decided in this period.",
  calls: "Calls",
  allowed: "Allowed",
  asked: "Asked",
  blocked: "Blocked",
  approved: "Approved",
  edited: "Edited",
  rejected: "Rejected",
  expired: "Expired",
  refused: "Rejected or edited",
  outcomes: "Outcomes",
  decisions: "Decisions",
  median: "Median time",
  p90: "90th percentile",
  hasty: "Too fast",
  timeToDecide: "Time to decide",
  trend: (days: number) =>
    `Outcomes per ${days > 7 ? `${days / 7} weeks` : days > 1 ? "week" : "day"}`,
  under: (time: string) => `Under ${time}`,
  between: (from: string, to: string) => `${from} to ${to}`,
  over: (time: string) => `${time} or more`,
  sections: {
    tools: "By tool",
    classes: "By class",
    tenants: "By tenant",
    queues: "By queue",
    reviewers: "By reviewer",
  },
  names: {
    tools: "Tool",
    classes: "Class",
    tenants: "Tenant",
    queues: "Queue",
    reviewers: "Reviewer",
  },
  drillsCaught: "Drills caught",
  outOf: (part: string, whole: string) => `${part} of ${whole}`,
  drillsExpired: (count: string) => `${count} expired`,
  incidents: "Incidents",
  action: "Action",
  marked: "Marked",
  ran: "How it ran",
  unattended: "Unattended",
  afterApproval: "After an approval",
  kinds: {
    rubber_stamp: "Almost always approved",
    hasty_reviewer: "Faster than reading",
    irreversible_allowed: "Irreversible, yet allowed",
    undeclared_tool: "Undeclared tool",
    stale_score: "Score due for review",
  },
};

const ptBR: typeof en = {
  title: "Relatório de supervisão",
  period: (since, until) => `${since} a ${until} (UTC)`,
  flags: "Precisa de atenção",
  noFlags: "Nada chama a atenção neste período.",
  nothing: "Nada foi decidido neste período.",
  calls: "Chamadas",
  allowed: "Permitidas",
  asked: "Pedidos",
  blocked: "Bloqueadas",
  approved: "Aprovadas",
  edited: "Editadas",
  rejected: "Rejeitadas",
  expired: "Expiradas",
  refused: "Rejeitadas ou editadas",
  outcomes: "Resultados",
  decisions: "Decisões",
  median: "Tempo mediano",
  p90: "Percentil 90",
  hasty: "Rápidas demais",
  timeToDecide: "Tempo para decidir",
  trend: (days) =>
    `Resultados por ${days > 7 ? `${days / 7} semanas` : days > 1 ? "semana" : "dia"}`,
  under: (time) => `Menos de ${time}`,
  between: (from, to) => `${from} a ${to}`,
  over: (time) => `${time} ou mais`,
  sections: {
    tools: "Por ferramenta",
    classes: "Por classe",
    tenants: "Por organização",
    queues: "Por fila",
    reviewers: "Por revisor",
  },
  names: {
    tools: "Ferramenta",
    classes: "Classe",
    tenants: "Organização",
    queues: "Fila",
    reviewers: "Revisor",
  },
  drillsCaught: "Simulados percebidos",
  outOf: (part, whole) => `${part} de ${whole}`,
  drillsExpired: (count) => `expirados: ${count}`,
  incidents: "Incidentes",
  action: "Ação",
  marked: "Marcado em",
  ran: "Como foi executada",
  unattended: "Sem supervisão",
  afterApproval: "Após aprovação",
  kinds: {
    rubber_stamp: "Quase sempre aprovado",
    hasty_reviewer: "Mais rápido que a leitura",
    irreversible_allowed: "Irreversível, mas permitido",
    undeclared_tool: "Ferramenta não declarada",
    stale_score: "Risco a revisar",
  },
};

export const reportWords: Record<Locale, typeof en> = { en, "pt-BR": ptBR };

export type ReportWords = typeof en;

export function wordFinding(finding: Finding, locale: Locale): string {
  const name = visible(finding.subject);
  const n = (count: number) => count.toLocaleString(locale);
  const say = (english: string, portuguese: string) => (locale === "en" ? english : portuguese);
  switch (finding.code) {
    case "rubber_stamp": {
      const [refused, decided] = [n(finding.refused), n(finding.decided)];
      return say(
        `The ${name} queue rejected or edited ${refused} of ${decided} asks. Either they need no person, or nobody reads them: a drill tells which.`,
        `A fila ${name} rejeitou ou editou ${refused} de ${decided} pedidos. Ou eles dispensam uma pessoa, ou ninguém os lê: um simulado mostra qual é o caso.`,
      );
    }
    case "hasty_reviewer": {
      const [hasty, approved] = [n(finding.hasty), n(finding.approved)];
      return say(
        `${name} gave ${hasty} of ${approved} approvals in less time than it takes to read the ask.`,
        `${name} deu ${hasty} de ${approved} aprovações em menos tempo do que leva a leitura do pedido.`,
      );
    }
    case "irreversible_allowed": {
      const one = finding.calls === 1;
      return say(
        `${name} ran unattended ${one ? "once" : `${n(finding.calls)} times`} when the model called it irreversible. Check its score.`,
        `${name} rodou sem supervisão ${one ? "uma vez" : `${n(finding.calls)} vezes`} quando o modelo a considerava irreversível. Confira o seu risco.`,
      );
    }
    case "undeclared_tool":
      return say(
        `${name} was blocked ${n(finding.calls)} times because the policy does not declare it. Declare it, or take it from the agent.`,
        `${name} foi bloqueada ${n(finding.calls)} vezes porque a política não a declara. Declare-a ou retire-a do agente.`,
      );
    case "stale_score":
      return finding.reviewed === null
        ? say(
            `${name} has been in use for over a quarter, and its score has no review date.`,
            `${name} está em uso há mais de um trimestre, e o seu risco não tem data de revisão.`,
          )
        : say(
            `The score of ${name} was last reviewed on ${finding.reviewed}, over a quarter ago.`,
            `O risco de ${name} foi revisado pela última vez em ${finding.reviewed}, há mais de um trimestre.`,
          );
  }
}
