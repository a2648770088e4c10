import type { Words } from "../index.ts";

const capital = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

export const origins: Words["origins"] = {
  heading: "De onde veio",
  notes: {
    user: () => "O usuário disse isto",
    vouched: (tool) => `Vem de ${tool}`,
    seen: (tool) => `Apareceu primeiro no resultado de ${tool}`,
    nowhere: () => "Não apareceu em nenhum lugar desta execução",
    unknown: () => "Não consta no que o askfirst sabe desta execução",
    edit: () => "Incluído por quem revisou",
  },
  runsAloneIf: (condition, figure) =>
    `Uma chamada assim passa sozinha se ${condition}; ${figure ? `nesta, é ${figure}` : "nesta, não é o caso"}.`,
  notFrom: (subject, user, names) =>
    `${capital(subject)} não foi ${[
      ...(user ? ["citado pelo usuário"] : []),
      ...(names.length > 0 ? [`listado por uma ferramenta como ${names.join(" ou ")}`] : []),
    ].join(" nem ")}.`,
  untrusted: "O agente pode ter lido texto escrito por terceiros.",
  private: "O agente pode ter lido dados privados.",
  unattested: "Passaria sozinha se os fatos e o usuário tivessem sido verificados.",
  nearest: (rule) => `A regra mais próxima é ${rule}.`,
};
