import type { Locale } from "../../policy/locale.ts";

const en = {
  approve: "Approve",
  done: "Mark done",
  edit: "Edit",
  reject: "Reject",
  close: "Close",
  save: "Save",
  working: "Working on it…",
  reason: "Reason, which the agent is told",
  scope: "What to stop",
  scopes: {
    target: "This kind of action on this target",
    call: "Only this call",
    changes: "Nothing: ask the agent for changes",
  },
  editCounts:
    "Saving counts as your approval, unless you raise an amount or send money somewhere else.",
  minorUnits: "In minor units, such as cents.",
  asJson: "In JSON.",
  notANumber: "Type a number without thousands separators, such as 1250.50.",
  notABoolean: "Type true or false.",
  notJson: "This is not valid JSON.",
  tooLong: "This is too long to show in Slack. Decide it in the console.",
  needsAcceptance: "This is flagged or needs several people, so it takes more than a click.",
  typeIt: { amount: "Type the amount", target: "Type the target", tool: "Type the tool's name" },
  mismatch: "What you typed does not match, so nothing was recorded.",
  confirmEdit: "Nothing is saved yet. Check what the edit comes to, then save again.",
  asEdited: "As edited",
  editEnds: (count: number) =>
    `Saving also ends ${count} identical ${count === 1 ? "call" : "calls"}:`,
  scopeEnds: (scope: string, count: number) =>
    `“${scope}” also ends ${count} other ${count === 1 ? "action" : "actions"}:`,
  needsReview: "This needs a closer look before it can be approved. Press Review.",
  secrets: "Secret values stay hidden. The console can reveal them.",
  noLongerYours: "This action is no longer routed to you.",
  unknownAction: "This gate has no such action.",
  recorded: "Recorded.",
  signInAgain: (url: string) =>
    `Your company account must confirm your roles again. Sign in at ${url}, then try once more.`,
  stranger:
    "Your Slack account's email address is not in this gate's directory, so you cannot decide. An admin can add you.",
  needsRole: (roles: readonly string[]) =>
    `You cannot decide this: it needs the role ${roles.join(" or ")}.`,
  actedForYou: "The agent acted for you, so someone else must decide.",
  raised: "You raised the amount or changed who gets it, so others must approve.",
  otherRole: "The approvals that are still missing need another role.",
  voted: "You have approved this already. It needs another person.",
  stale: "The action has changed since you saw it, so nothing was recorded. Look at it again.",
  settled: (state: string) => `This no longer waits for a decision: ${state.toLowerCase()}.`,
  failed: "That did not go through. Look at the action before you try again.",
};

export const slackWords: Record<Locale, typeof en> = {
  en,
  "pt-BR": {
    approve: "Aprovar",
    done: "Marcar como feita",
    edit: "Editar",
    reject: "Rejeitar",
    close: "Fechar",
    save: "Salvar",
    working: "Processando…",
    reason: "Motivo, que o agente recebe",
    scope: "O que impedir",
    scopes: {
      target: "Este tipo de ação para este alvo",
      call: "Só esta chamada",
      changes: "Nada: pedir alterações ao agente",
    },
    editCounts:
      "Salvar conta como a sua aprovação, a menos que você aumente um valor ou mude o destino do dinheiro.",
    minorUnits: "Em unidades menores, como centavos.",
    asJson: "Em JSON.",
    notANumber: "Digite um número sem separador de milhar, como 1250,50.",
    notABoolean: "Digite true ou false.",
    notJson: "Isto não é um JSON válido.",
    tooLong: "Isto é longo demais para o Slack. Decida no console.",
    needsAcceptance: "Esta ação tem um alerta ou precisa de várias pessoas, e um clique não basta.",
    typeIt: {
      amount: "Digite o valor",
      target: "Digite o alvo",
      tool: "Digite o nome da ferramenta",
    },
    mismatch: "O que você digitou não confere, e nada foi registrado.",
    confirmEdit: "Nada foi salvo ainda. Confira o resultado da edição e salve de novo.",
    asEdited: "Com a edição",
    editEnds: (count) =>
      `Salvar também encerra ${count} ${count === 1 ? "chamada idêntica" : "chamadas idênticas"}:`,
    scopeEnds: (scope, count) =>
      `“${scope}” também encerra ${count} ${count === 1 ? "outra ação" : "outras ações"}:`,
    needsReview: "É preciso olhar com mais atenção antes de aprovar. Clique em Revisar.",
    secrets: "Valores secretos continuam ocultos. O console pode revelá-los.",
    noLongerYours: "Esta ação não está mais com você.",
    unknownAction: "Esta ação não existe aqui.",
    recorded: "Registrado.",
    signInAgain: (url) =>
      `A conta da empresa precisa confirmar seus papéis de novo. Entre em ${url} e tente outra vez.`,
    stranger:
      "O e-mail da sua conta do Slack não está no diretório, por isso você não pode decidir. Quem administra pode incluir você.",
    needsRole: (roles) => `Você não pode decidir: é preciso o papel ${roles.join(" ou ")}.`,
    actedForYou: "O agente agiu em seu nome, por isso outra pessoa precisa decidir.",
    raised:
      "Você aumentou o valor ou mudou quem o recebe, por isso outras pessoas precisam aprovar.",
    otherRole: "As aprovações que faltam precisam de outro papel.",
    voted: "Você já aprovou. Falta outra pessoa.",
    stale: "A ação mudou depois que você a viu, e nada foi registrado. Veja-a de novo.",
    settled: (state) => `Esta ação não espera mais uma decisão: ${state.toLowerCase()}.`,
    failed: "Não foi possível concluir. Veja a ação antes de tentar de novo.",
  },
};
