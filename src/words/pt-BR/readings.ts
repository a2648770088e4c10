import type { readings as en } from "../en/readings.ts";

export const readings: typeof en = {
  sql: {
    kinds: {
      read: "Só faz leitura.",
      insert: "Insere linhas.",
      update: "Altera linhas.",
      delete: "Apaga linhas.",
      schema: "Altera tabelas, outros objetos ou permissões.",
      other: "Tem várias instruções, ou um comando ou função que o askfirst não conhece.",
    },
    missingWhere: "Nenhum WHERE a restringe",
    unreadable: "Não dá para saber o que faz",
  },
  notAWebAddress: "Não é um endereço web comum",
  unreadableAddress: "Não está claro quem receberia",
};
