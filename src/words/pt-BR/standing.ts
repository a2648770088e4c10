import type { Words } from "../index.ts";

export const standing: Words["standing"] = {
  covers: (tool, agent, user, limits) =>
    `Chamadas de ${tool} por ${agent}${user ? ` em nome de ${user}` : ""}, ${
      limits.length > 0
        ? `${limits.join(" e ")}. Os outros argumentos podem mudar.`
        : "com quaisquer argumentos."
    }`,
  target: (names) => `sobre ${names}`,
  recipients: (names) => `para exatamente ${names}`,
  command: (text) => `executando exatamente “${text}” na mesma pasta`,
  files: (extension, folder) => `sobre arquivos ${extension} diretamente em ${folder}`,
  file: (path) => `sobre o arquivo ${path}`,
  host: (host) => `para endereços em ${host}`,
  covered: (by, id) =>
    `Uma aprovação contínua de ${by} (${id}) cobre esta chamada. Ninguém a examinou.`,
};
