import type { Reason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { MASK } from "../policy/masking.ts";
import type { Budget, Tool } from "../policy/policy.ts";
import type { Condition, Rule, Scalar, Subject } from "../policy/rule.ts";
import { mayNameTenants, withoutTenants } from "../policy/tenant-view.ts";
import { formatDuration, formatMoney } from "./format.ts";
import { visible } from "./visible.ts";

const en = {
  verdicts: {
    allow: "allow the call",
    ask: "ask a person",
    block: "block the call",
  },
  rule: (id: string, verdict: string, when: string) => `Rule ${id}: ${verdict} ${when}.`,
  when: "when",
  always: "in every case",
  and: " and ",
  expression: (text: string) => `the expression "${text}" is true`,
  argument: (name: string) => `the argument "${name}"`,
  fact: (name: string) => `the fact "${name}"`,
  subjects: {
    amount: "the amount",
    recipients: "a recipient",
    reads: "a file that it reads",
    writes: "a file that it writes",
    target: "the target",
    "user.roles": "the user's list of roles",
    agent: "the agent",
    tenant: "the tenant",
    confidence: "the model's stated confidence",
    irreversible: "the model's claim that it cannot be undone",
  },
  every: {
    recipients: "every recipient",
    reads: "every file that it reads",
    writes: "every file that it writes",
  },
  allRecipients: "the list of recipients",
  tests: {
    equals: "is",
    in: "is one of",
    notIn: "is none of",
    has: "includes",
    min: "is at least",
    max: "is at most",
    above: "is more than",
    below: "is less than",
    maxCount: "has a length of at most",
    matches: "fits the pattern",
    domains: "is in one of the domains",
    under: "is inside one of the folders",
    commands: "is one of the commands",
  },
  given: "is given",
  absent: "is not given",
  calls: (count: number) => `${count} ${count === 1 ? "call" : "calls"}`,
  per: { agent: "agent", user: "user", run: "run", target: "target", tenant: "tenant" },
  allowance: (name: string, limit: string, per: string, window: string) =>
    `Allowance "${name}": up to ${limit} per ${per} in ${window} may pass without a person.`,
  cap: (name: string, limit: string, per: string, window: string) =>
    `Cap "${name}": anything past ${limit} per ${per} in ${window} is blocked.`,
};

const ptBR: typeof en = {
  verdicts: {
    allow: "permitir a chamada",
    ask: "consultar uma pessoa",
    block: "bloquear a chamada",
  },
  rule: (id, verdict, when) => `Regra ${id}: ${verdict} ${when}.`,
  when: "quando",
  always: "em todos os casos",
  and: " e ",
  expression: (text) => `a expressão "${text}" é verdadeira`,
  argument: (name) => `o argumento "${name}"`,
  fact: (name) => `o fato "${name}"`,
  subjects: {
    amount: "o valor",
    recipients: "algum destinatário",
    reads: "algum arquivo lido",
    writes: "algum arquivo gravado",
    target: "o alvo",
    "user.roles": "a lista de papéis do usuário",
    agent: "o agente",
    tenant: "a organização",
    confidence: "a confiança declarada pelo modelo",
    irreversible: "a declaração do modelo de que a ação é irreversível",
  },
  every: {
    recipients: "cada destinatário",
    reads: "cada arquivo lido",
    writes: "cada arquivo gravado",
  },
  allRecipients: "a lista de destinatários",
  tests: {
    equals: "é",
    in: "está entre",
    notIn: "não está entre",
    has: "inclui",
    min: "é de no mínimo",
    max: "é de no máximo",
    above: "é maior que",
    below: "é menor que",
    maxCount: "tem tamanho máximo de",
    matches: "segue o padrão",
    domains: "está em um dos domínios",
    under: "está dentro de uma das pastas",
    commands: "é um dos comandos",
  },
  given: "está presente",
  absent: "está ausente",
  calls: (count) => `${count} ${count === 1 ? "chamada" : "chamadas"}`,
  per: { agent: "agente", user: "usuário", run: "execução", target: "alvo", tenant: "organização" },
  allowance: (name, limit, per, window) =>
    `Cota "${name}": até ${limit} por ${per} em ${window} podem passar sem uma pessoa.`,
  cap: (name, limit, per, window) =>
    `Teto "${name}": o que passar de ${limit} por ${per} em ${window} é bloqueado.`,
};

const wordings: Record<Locale, typeof en> = { en, "pt-BR": ptBR };

/** A rule as one sentence, for someone who has never seen a policy file. */
export function wordRule(rule: Rule, locale: Locale): string {
  const say = wordings[locale];
  const condition = wordCondition(rule, locale);
  const when = condition ? `${say.when} ${condition}` : say.always;
  return visible(say.rule(rule.id, say.verdicts[rule.verdict], when));
}

/** Empty for a rule that always matches. */
function wordCondition(written: Rule, locale: Locale): string {
  const rule = withoutTenants(written);
  const say = wordings[locale];
  const parts = rule.conditions.map(
    (condition) => `${subjectOf(condition, rule, say)} ${testOf(condition, locale)}`,
  );
  if (rule.cel) parts.push(say.expression(rule.cel.text));
  return parts.join(say.and);
}

/** A later policy may have decided, under a rule that only shares this one's name. */
export function isCause(rule: Rule, cause: Reason | undefined): boolean {
  if (cause?.code !== "rule" || cause.rule !== rule.id) return false;
  return cause.condition === rule.text || cause.condition === withoutTenants(rule).text;
}

/** A stored reason may quote a rule's tests on the tenant, and so other tenants' names. */
export function inOwnTerms(reason: Reason, tool: Tool | undefined): Reason {
  if (reason.code !== "rule" || !mayNameTenants(reason.condition, "")) return reason;
  const rule = tool?.rules.find((each) => isCause(each, reason));
  return { ...reason, condition: rule ? withoutTenants(rule).text : MASK };
}

/** The policy's notation is English, so for other readers a rule's condition is put in words. */
export function inReadersWords(reason: Reason, tool: Tool | undefined, locale: Locale): Reason {
  if (locale === "en" || reason.code !== "rule") return inOwnTerms(reason, tool);
  const rule = tool?.rules.find((each) => isCause(each, reason));
  return rule
    ? { ...reason, condition: wordCondition(rule, locale) || wordings[locale].always }
    : inOwnTerms(reason, tool);
}

export function wordBudget(budget: Budget, locale: Locale): string {
  const say = wordings[locale];
  const { name, limit, currency, per, window, cap } = budget;
  const most = currency ? formatMoney({ minor: limit, currency }, locale) : say.calls(limit);
  const sentence = cap ? say.cap : say.allowance;
  return visible(sentence(name, most, say.per[per], formatDuration(window, locale)));
}

function subjectOf({ subject, test }: Condition, { verdict }: Rule, say: typeof en): string {
  if (subject.kind === "field") return fieldOf(subject, say);
  const { kind } = subject;
  if (kind !== "recipients" && kind !== "reads" && kind !== "writes") return say.subjects[kind];
  if (kind === "recipients" && (test === "maxCount" || test === "has")) return say.allRecipients;
  return verdict === "allow" ? say.every[kind] : say.subjects[kind];
}

function fieldOf({ reference }: Subject & { kind: "field" }, say: typeof en): string {
  return (reference.source === "args" ? say.argument : say.fact)(reference.field.path);
}

function testOf(condition: Condition, locale: Locale): string {
  const say = wordings[locale];
  if (condition.test === "present") return condition.operand ? say.given : say.absent;
  const { currency, subject } = condition;
  const show = (operand: Scalar): string => {
    if (typeof operand !== "number") return JSON.stringify(operand);
    if (currency && condition.test !== "maxCount") {
      return formatMoney({ minor: operand, currency }, locale);
    }
    return operand.toLocaleString(locale, { maximumFractionDigits: 20 });
  };
  // A rule that matched would give the hidden value away.
  const operands = subject.hidden ? MASK : operandsOf(condition).map(show).join(", ");
  return `${say.tests[condition.test]} ${operands}`;
}

function operandsOf(condition: Condition): readonly Scalar[] {
  if (condition.test !== "commands") {
    return "operand" in condition ? [condition.operand] : condition.operands;
  }
  return condition.operands.map(({ words, open }) => [...words, ...(open ? ["*"] : [])].join(" "));
}
