import type { Words } from "../index.ts";

export const reasons: Words["reasons"] = {
  given: "Motivo informado",
  rejected: "Uma pessoa revisou e rejeitou a ação.",
  changes_requested: "Uma pessoa revisou e pediu alterações.",
  held: "Uma pessoa já rejeitou esse tipo de ação para este alvo.",
  replaced_by_edit: "Uma pessoa alterou esta chamada, e a versão alterada a substitui.",
  hold_needs_approval:
    "Uma chamada recente como esta foi recusada, alterada ou ficou em dúvida, por isso uma pessoa precisa aprovar.",
  edited: "Os argumentos foram alterados, por isso uma pessoa precisa aprovar a nova versão.",
  local_prompt:
    "A resposta fica com o terminal do próprio agente, onde o askfirst não verifica ninguém nem conta voto.",
  administration:
    "Isto afrouxa o próprio askfirst, por isso outra pessoa, que não quem pediu, precisa aprovar.",
  change_applied: "A alteração foi aprovada e aplicada.",
  change_outdated: "Aquilo com que foi comparada mudou, por isso é preciso pedi-la de novo.",
  author_gone: "Quem a pediu perdeu o direito de pedi-la.",
  paths_changed: "Um caminho agora leva a outro lugar, por isso é preciso aprovar de novo.",
  votes_lapsed: "Quem aprovou não pode mais fazê-lo, e é preciso outra aprovação.",
  no_approvers: "Seria preciso a aprovação de uma pessoa, e a política não indica quem aprova.",
  frozen: "Uma pessoa congelou esta execução, este agente ou esta organização.",
  stopped: "Uma pessoa parou esta ação, ou a execução de que ela faz parte.",
  effect_reported:
    "Uma pessoa registrou que não houve efeito, mas o executor depois informou sucesso. O orçamento foi debitado de novo. Uma pessoa precisa verificar se a ação não foi feita duas vezes.",
  no_effect_reported:
    "Uma pessoa registrou que houve efeito, mas o executor depois informou que não houve. O orçamento continua gasto. Uma pessoa precisa verificar de novo.",
  not_decided: "Ninguém decidiu a tempo, o que vale como um não.",
  not_claimed: "A ação foi liberada, mas nada a executou a tempo.",
  not_reported: "A ação começou, e o seu fim nunca foi informado.",
  reported_unknown: "A ação começou e terminou com um erro que deixa o efeito desconhecido.",
  restored:
    "Os dados foram restaurados de um backup em que esta ação não tinha terminado, por isso ela pode já ter sido executada.",
  cancelled: "A ação foi cancelada.",
  handled: "Uma pessoa fez isso manualmente.",
  resolved: "Uma pessoa verificou o que aconteceu e registrou o resultado.",
};

export const policyReasons: Words["policyReasons"] = {
  verdicts: {
    allow: "permite esta chamada",
    ask: "exige a aprovação de uma pessoa",
    block: "bloqueia esta chamada",
  },
  undeclared: (tool) => `A política não declara a ferramenta "${tool}".`,
  unseenTool: (tool, pattern) =>
    `A ferramenta "${tool}" corresponde a "${pattern}", mas não foi vista quando a política foi aplicada, e por isso exige a aprovação de uma pessoa. Para examiná-la, execute "askfirst policy review".`,
  changedTool: (tool, pattern) =>
    `A descrição ou o esquema de "${tool}" mudou desde que "${pattern}" foi aplicado a ela, e por isso a chamada exige a aprovação de uma pessoa. Para ver a mudança, execute "askfirst policy review".`,
  unlistedTool: (tool) =>
    `A política não lista a ferramenta "${tool}", que por isso exige a aprovação de uma pessoa. Para decidi-la por regra, inclua-a em "tools" com uma classe e execute "askfirst policy apply".`,
  unlistedArgument: (name, tool) =>
    `A política não lista o argumento "${name}", e por isso a chamada exige a aprovação de uma pessoa. Para decidi-la por regra, inclua-o nos "args" de ${tool} e execute "askfirst policy apply".`,
  resource: (tool, read) =>
    `A política limita a ferramenta "${tool}", e este recurso pode conter os mesmos dados, por isso precisa da aprovação de uma pessoa. Para decidir por regra, acrescente "${read}" em "tools" com uma regra allow sobre args.uri.`,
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
  noRule: (name) =>
    `Nenhuma regra libera esta chamada de uma ferramenta da classe ${name}, que por isso exige a aprovação de uma pessoa.`,
  score: (name, { irreversibility, blastRadius, cost }) =>
    `O risco desta ferramenta da classe ${name} (irreversibilidade ${irreversibility}, alcance ${blastRadius}, custo ${cost})`,
  unverified:
    "é obrigatório, mas não foi verificado, e por isso a chamada exige a aprovação de uma pessoa.",
  allowance: (name) =>
    `A cota "${name}" não comporta esta chamada, que por isso exige a aprovação de uma pessoa.`,
  cap: (name) => `Esta chamada ultrapassaria o teto "${name}".`,
  uncapped: (currency) => `Nenhum teto desta ferramenta cobre valores em ${currency}.`,
};

export const commandReasons: Words["commandReasons"] = {
  so: (cause) => `${cause}, e por isso é preciso que uma pessoa aprove.`,
  program: (name) => `A lista de comandos da política não tem "${name}"`,
  flag: (name) => `A opção ${name} não é conhecida como de uso comum neste comando`,
  commands: {
    program: "A lista de comandos da política não tem um dos que esta linha executa",
    word: "Esta linha passa a um comando listado algo que não é conhecido como de uso comum",
    writes: "Esta linha grava um arquivo, o que a lista de comandos da política não cobre",
    elsewhere: "Esta linha trabalha ou grava fora do que a política permite",
    syntax: "Não é possível ler esta linha como Bash com certeza",
    too_long: "Esta linha é longa demais para ser avaliada",
    expansion:
      "Esta linha usa uma variável ou a saída de um comando, que só se conhece ao executar",
    construct: "Esta linha tem um laço, uma função ou outra forma que o askfirst não acompanha",
    variable: "Esta linha define uma variável que pode mudar o que é executado",
    pattern: "Não é possível saber de antemão a quais arquivos um padrão desta linha corresponde",
    folder: "Não é possível saber de antemão para qual pasta esta linha vai",
  },
  files: {
    secret: "Esta chamada alcança um arquivo que guarda segredos",
    searched_secret: "Esta busca mostraria trechos de um arquivo que guarda segredos",
    wide_search: "Esta busca é ampla ou complexa demais para verificar se alcança segredos",
    may_be_own:
      "Uma palavra desta linha aponta para a política, os dados ou as configurações do askfirst",
    unresolved: "Um caminho desta linha não pode ser resolvido",
  },
};
