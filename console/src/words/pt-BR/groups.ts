import { groups as gate } from "../../../../src/words/pt-BR/groups.ts";
import type { groups as en } from "../en/groups.ts";

const actions = (count: number) => `${count} ${count === 1 ? "ação" : "ações"}`;

export const groups: typeof en = {
  name: (tool, run) => `${tool} em ${run}`,
  title: (count, tool) => `${count} ${count === 1 ? "chamada" : "chamadas"} de ${tool}`,
  inGroup: gate.inGroup,
  partial: "A contagem e o total são das linhas exibidas. Esta execução pode ter mais.",
  inEach: "Em todas:",
  selectThese: (count) =>
    count === 1
      ? "Selecionar a que pode ser aprovada daqui"
      : `Selecionar as ${count} que podem ser aprovadas daqui`,
  mustOpen: (count) => `${count} ${count === 1 ? "precisa ser aberta" : "precisam ser abertas"}.`,
  openIt: "Abra esta.",
  approve: (count) => `Aprovar ${actions(count)}`,
  ownVotes: "Cada uma recebe seu próprio voto. A que tiver mudado nesse meio-tempo é pulada.",
  elsewhere: (count) => `Selecionadas fora deste grupo, e não aprovadas com ele: ${count}.`,
  leftOut: (count) => `Fora desta aprovação: ${actions(count)}`,
  later: (count, most) =>
    `Uma aprovação vale para até ${most} linhas já carregadas. Fica na seleção para depois: ${actions(count)}.`,
  typeTotal: (currency) => `Digite o total em ${currency}`,
  typeCount: "Digite quantas você aprova",
  approved: (count) => `Você aprovou ${actions(count)}.`,
  skipped: (count) => `Sem voto: ${actions(count)}`,
  drills: (count) => (count === 1 ? "Uma era um simulado" : `${count} eram simulados`),
};
