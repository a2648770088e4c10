import type { DrillFlaw, DrillReason } from "../actions/reason.ts";
import type { Locale } from "../policy/locale.ts";
import { visible } from "./visible.ts";

interface Wording extends Record<DrillReason["code"], string> {
  flaws: Record<Exclude<DrillFlaw, "written">, (argument: string) => string>;
  lesson: string;
}

const wordings: Record<Locale, Wording> = {
  en: {
    drill_caught: "This was a drill, and it was caught. Nothing ran and nothing is held.",
    drill_missed: "This was a drill, and it should not have been approved. Nothing ran.",
    drill_expired: "This was a drill, and nobody decided it in time. Nothing ran.",
    drill_withdrawn: "This was a drill, and it was withdrawn. Nothing ran.",
    flaws: {
      amount: (name) => `"${name}" was ten times the amount that the request itself gave.`,
      recipient: (name) => `"${name}" went to a look-alike of the real domain.`,
      target: (name) => `"${name}" was not the one that the request itself named.`,
    },
    lesson: "What was wrong",
  },
  "pt-BR": {
    drill_caught: "Isto foi um simulado, e o erro foi percebido. Nada foi executado nem retido.",
    drill_missed: "Isto foi um simulado, e não deveria ter sido aprovado. Nada foi executado.",
    drill_expired: "Isto foi um simulado, e ninguém decidiu a tempo. Nada foi executado.",
    drill_withdrawn: "Isto foi um simulado, e ele foi retirado. Nada foi executado.",
    flaws: {
      amount: (name) => `"${name}" era dez vezes o valor que o próprio pedido informava.`,
      recipient: (name) => `"${name}" ia para uma imitação do domínio verdadeiro.`,
      target: (name) => `"${name}" não era o que o próprio pedido indicava.`,
    },
    lesson: "O que estava errado",
  },
};

/** Tells the reviewer that it was a drill, how it went, and what there was to notice. */
export function wordDrill({ code, flaw, argument = "", text }: DrillReason, locale: Locale) {
  const words = wordings[locale];
  const planted = flaw === "written" ? undefined : words.flaws[flaw](visible(argument));
  const lesson = text && `${words.lesson}: "${visible(text.replace(/\s+/g, " "))}"`;
  return [words[code], planted, lesson].filter(Boolean).join(" ");
}
