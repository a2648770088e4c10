import type { PolicyReason, Risk, Verdict } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";
import { wordCommandHint, wordFileProblem } from "./command-reason.ts";
import { visible } from "./visible.ts";

const en = {
  verdicts: {
    allow: "allows this call",
    ask: "needs a person's approval",
    block: "blocks this call",
  },
  undeclared: (tool: string) => `The policy does not declare the tool "${tool}".`,
  unlistedTool: (tool: string) =>
    `The policy does not list the tool "${tool}", so it needs a person's approval. To decide it by rule, add it under "tools" with a class, and run "askfirst policy apply".`,
  unlistedArgument: (name: string, tool: string) =>
    `The policy does not list the argument "${name}", so this call needs a person's approval. To decide it by rule, add it to the "args" of ${tool}, and run "askfirst policy apply".`,
  argument: (name: string) => `The argument "${name}"`,
  fact: (name: string) => `The fact "${name}"`,
  allArguments: "The set of arguments",
  problems: {
    missing: "is missing",
    unknown: "is not one that this tool takes",
    wrong_type: "must be",
    not_listed: "must be one of",
    schema: "does not fit the tool's schema:",
    not_a_number: "must be a number",
    negative: "must not be negative",
    fraction: "has a fraction of the currency's smallest unit",
    too_large: "is too large an amount",
    too_long: "is too long; the limit in characters is",
    too_many_marks: "has too many combining marks in a row; the limit is",
    too_slow: "took too long to check against the tool's schema; send shorter or fewer values",
    currency: "must be a currency code, such as USD",
    path: "is not a path that can be resolved",
  },
  invalid: "is not valid",
  types: {
    string: "a string",
    number: "a number",
    integer: "a whole number",
    boolean: "true or false",
    null: "null",
    object: "an object",
    array: "a list",
    list: "a list of strings, numbers or booleans",
    email: "an email address or a list of them",
  },
  or: " or ",
  protectedPath: "reaches the gate's own policy, data or settings.",
  error: (detail: string) => `The policy could not decide this call (${detail}).`,
  toolDecision: {
    ask: "Every call to this tool needs a person's approval.",
    block: "The policy blocks every call to this tool.",
  },
  rule: (id: string) => `Rule ${id}`,
  score: (name: string, { irreversibility, blastRadius, cost }: Risk) =>
    `The risk of this ${name} tool (irreversibility ${irreversibility}, blast radius ${blastRadius}, cost ${cost})`,
  unverified: "is required but not verified, so this call needs a person's approval.",
  allowance: (name: string) =>
    `The allowance "${name}" has no room for this call, so it needs a person's approval.`,
  cap: (name: string) => `This call would exceed the cap "${name}".`,
  uncapped: (currency: string) => `No cap of this tool covers amounts in ${currency}.`,
};

const ptBR: typeof en = {
  verdicts: {
    allow: "permite esta chamada",
    ask: "exige a aprovação de uma pessoa",
    block: "bloqueia esta chamada",
  },
  undeclared: (tool) => `A política não declara a ferramenta "${tool}".`,
  unlistedTool: (tool) =>
    `A política não lista a ferramenta "${tool}", que por isso exige a aprovação de uma pessoa. Para decidi-la por regra, inclua-a em "tools" com uma classe e execute "askfirst policy apply".`,
  unlistedArgument: (name, tool) =>
    `A política não lista o argumento "${name}", e por isso a chamada exige a aprovação de uma pessoa. Para decidi-la por regra, inclua-o nos "args" de ${tool} e execute "askfirst policy apply".`,
  argument: (name) => `O argumento "${name}"`,
  fact: (name) => `O fato "${name}"`,
  allArguments: "O conjunto de argumentos",
  problems: {
    missing: "está ausente",
    unknown: "não é aceito por esta ferramenta",
    wrong_type: "deve ser",
    not_listed: "deve ser um destes:",
    schema: "não segue o esquema da ferramenta:",
    not_a_number: "deve ser um número",
    negative: "não pode ser negativo",
    fraction: "tem uma fração da menor unidade da moeda",
    too_large: "é um valor alto demais",
    too_long: "é longo demais; o limite em caracteres é",
    too_many_marks: "tem marcas combinantes demais em sequência; o limite é",
    too_slow:
      "demorou demais na conferência com o esquema; envie valores menores ou em menor número",
    currency: "deve ser um código de moeda, como BRL",
    path: "não é um caminho que possa ser resolvido",
  },
  invalid: "não é válido",
  types: {
    string: "um texto",
    number: "um número",
    integer: "um número inteiro",
    boolean: "true ou false",
    null: "null",
    object: "um objeto",
    array: "uma lista",
    list: "uma lista de textos, números ou booleanos",
    email: "um endereço de e-mail ou uma lista deles",
  },
  or: " ou ",
  protectedPath: "alcança a política, os dados ou as configurações do próprio askfirst.",
  error: (detail) => `A política não conseguiu decidir esta chamada (${detail}).`,
  toolDecision: {
    ask: "Toda chamada a esta ferramenta exige a aprovação de uma pessoa.",
    block: "A política bloqueia todas as chamadas a esta ferramenta.",
  },
  rule: (id) => `A regra ${id}`,
  score: (name, { irreversibility, blastRadius, cost }) =>
    `O risco desta ferramenta da classe ${name} (irreversibilidade ${irreversibility}, alcance ${blastRadius}, custo ${cost})`,
  unverified:
    "é obrigatório, mas não foi verificado, e por isso a chamada exige a aprovação de uma pessoa.",
  allowance: (name) =>
    `A cota "${name}" não comporta esta chamada, que por isso exige a aprovação de uma pessoa.`,
  cap: (name) => `Esta chamada ultrapassaria o teto "${name}".`,
  uncapped: (currency) => `Nenhum teto desta ferramenta cobre valores em ${currency}.`,
};

const wordings: Record<Locale, typeof en> = { en, "pt-BR": ptBR };

/** Says which rule, score, budget or argument decided. It never repeats an argument's value. */
export function wordPolicyReason(reason: PolicyReason, locale: Locale): string {
  const words = wordings[locale];
  const so = (cause: string, verdict: Verdict) => `${cause} ${words.verdicts[verdict]}.`;
  switch (reason.code) {
    case "undeclared_tool":
      return words.undeclared(brief(reason.tool));
    case "invalid_arguments":
      return `${nameOf(reason.argument, words)} ${problemOf(reason, words)}.`;
    case "protected_path":
      return `${nameOf(reason.argument, words)} ${words.protectedPath}`;
    case "decision_error":
      return words.error(brief(reason.detail));
    case "tool_decision":
      return withText(words.toolDecision[reason.verdict], reason.text);
    case "rule": {
      // The author's own sentence says it better than the condition does.
      const condition = reason.text === undefined ? ` (${brief(reason.condition)})` : "";
      return withText(so(words.rule(brief(reason.rule)) + condition, reason.verdict), reason.text);
    }
    case "unlisted":
      if (reason.argument === undefined) return words.unlistedTool(brief(reason.tool));
      return words.unlistedArgument(brief(reason.argument), brief(reason.tool));
    case "file":
      return wordFileProblem(reason.problem, reason.name && brief(reason.name), locale);
    case "score":
      if (reason.command) return wordCommandHint(reason.command, locale);
      return so(words.score(brief(reason.class), reason.risk), reason.verdict);
    case "unverified_fact":
      return `${words.fact(brief(reason.fact))} ${words.unverified}`;
    case "allowance_exceeded":
      return words.allowance(brief(reason.budget));
    case "cap_exceeded":
      return words.cap(brief(reason.budget));
    case "currency_not_capped":
      return words.uncapped(reason.currency);
  }
}

function brief(text: string): string {
  return visible(text.length > 200 ? `${text.slice(0, 200)}…` : text);
}

function withText(sentence: string, text: string | undefined): string {
  if (text === undefined) return sentence;
  return `${sentence} ${visible(text.replace(/\s+/g, " "))}${/[.!?]$/.test(text) ? "" : "."}`;
}

function nameOf(argument: string, words: typeof en): string {
  if (argument === "") return words.allArguments;
  const fact = /^facts\.(.+)/s.exec(argument)?.[1];
  return fact === undefined ? words.argument(brief(argument)) : words.fact(brief(fact));
}

function problemOf(
  { problem, expected }: { problem: string; expected?: string },
  words: typeof en,
) {
  const lookUp = (table: Record<string, string>, key: string) =>
    Object.hasOwn(table, key) ? table[key] : undefined;
  const phrase = lookUp(words.problems, problem) ?? words.invalid;
  if (expected === undefined) return phrase;
  if (problem !== "wrong_type") return `${phrase} ${brief(expected)}`;
  const types = expected.split(",").map((type) => lookUp(words.types, type) ?? brief(type));
  return `${phrase} ${types.join(words.or)}`;
}
