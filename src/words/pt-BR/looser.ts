import type { Words } from "../index.ts";

const RUNS = "então chamadas que pediriam aprovação ou seriam bloqueadas são executadas";
const OPEN = "Agora suas chamadas podem ser executadas ou pedir aprovação.";

export const looser: Words["looser"] = {
  tooIntricate:
    "As políticas são complexas demais para comparar a tempo, então tudo pode estar mais permissivo.",
  and: " e ",
  forTenant: (tenant) => ` para a organização ${tenant}`,
  when: (condition) => ` se ${condition}`,

  wasBlocked: `Era bloqueada. ${OPEN}`,
  wasUndeclared: (asked) =>
    `Não era declarada, e por isso ${asked ? "pedia aprovação" : "era bloqueada"}. ${OPEN}`,
  entangled: (budgets) =>
    `Suas regras de permissão sobrepostas gastavam ${budgets} juntos. Com esta mudança, eles podem ser gastos um após o outro.`,
  score: (was, now) => `Sua pontuação era ${was} e agora é ${now}.`,
  leftTools: (name, tools) =>
    `Saiu da classe ${name}, então uma rejeição de ${tools} não a retém mais.`,
  leftHolds: (name) => `Saiu da classe ${name}, então as retenções em vigor não a impedem mais.`,
  localPrompt:
    "Seus pedidos podem ser respondidos no próprio agente de programação, sem verificar quem responde.",
  audience: "Suas autorizações são para outro destinatário.",
  nowSeen: (pattern) =>
    `Ainda não tinha sido vista, e por isso pedia aprovação. Agora ${pattern} a cobre.`,
  seenAgain: (pattern) => `Sua descrição ou seu esquema mudou, e ${pattern} a cobre como está.`,

  observed: `Passa a ser apenas observada, ${RUNS}.`,
  observedBare: "Não é mais declarada, e é executada sem as suas regras.",
  observedUndeclared: `Ferramentas não declaradas passam a ser apenas observadas, ${RUNS}.`,

  noAdministration:
    '"administration" foi removido, então um administrador pode afrouxar a política sozinho.',
  administrators: (was, now) => `Uma mudança no askfirst exigia ${was} e agora exige ${now}.`,
  administrationTime: (was, now) =>
    `O prazo para decidir uma mudança no askfirst era de ${was} e agora é de ${now}.`,
  auditors: "A política agora cita auditores, que um administrador poderia nomear sozinho.",

  rule: (id, condition) => `A regra ${id} (${condition})`,
  byScore: "Uma chamada permitida pela pontuação",
  unmatched: "Chamadas que não atendem a nenhuma regra agora são executadas sem revisão.",
  allows: (id, condition) =>
    `A regra ${id} permite ${condition ? `chamadas em que ${condition}` : "qualquer chamada"}.`,
  itWas: (condition) => `Antes: ${condition}.`,
  noEarlier: "Nenhuma regra de permissão anterior cobre isso.",
  unheld: (budget) => `não é mais limitada por ${budget}`,
  notLive: "não é mais exibida ao vivo",
  longer: (key) => `tem um ${key} mais longo`,

  stopped: (id, asked, condition) =>
    `A regra ${id} ${asked ? "pedia aprovação" : "bloqueava"} ${condition ? `se ${condition}` : "sempre"}.`,
  itIsNow: (condition) => `Agora: ${condition}.`,
  uncovered: "Nenhuma regra cobre tudo isso agora.",
  seats: (count, role) => `${count} de ${role}`,
  nobody: "ninguém",
  approvers: (was, now) => `A aprovação exigia ${was} e agora exige ${now}`,
  backup: (role, after) => `${role} agora pode aprovar depois de ${after}`,
  time: (key, was, now) => `Seu ${key} era de ${was} e agora é de ${now}`,
  passkey: "A aprovação exigia uma chave de acesso, e não exige mais",
  byHand: "Uma pessoa fazia isso à mão, e agora o agente executa após a aprovação",

  calls: (count) => `${count} ${count === 1 ? "chamada" : "chamadas"}`,
  limit: (cap, size, per, window) => `${cap ? "um teto de " : ""}${size} por ${per} em ${window}`,
  budget: (name, was, now) => `O orçamento ${name} era ${was} e agora é ${now}`,
  recounted: ", então a contagem recomeça",
  uncapped: (name) => `O teto ${name} não se aplica mais.`,
  currency: (code) => `${code} era bloqueada, pois nenhum teto a cobria.`,

  ownCurrency: "na moeda da chamada",
  permit: (size, until) => `${size} em ${until}`,
  canStand: (now) => `Uma aprovação agora pode valer para ${now}.`,
  standsFor: (was, now) => `Uma aprovação podia valer para ${was}, e agora para ${now}.`,

  secretFiles: '"secretFiles" mudou, então menos arquivos podem contar como secretos.',
  unlisted: "Uma ferramenta ou um argumento fora da lista era bloqueado, e agora pede aprovação.",
  forUnlisted: (loss) => `Para uma ferramenta fora da lista: ${loss}`,
  unlistedPrompt: "Uma ferramenta fora da lista pode ser aprovada sem verificar quem responde.",
  dropped: (tool) => `${tool} saiu da lista, então pede aprovação sem as suas próprias regras.`,

  period: (time) => (time ? `por ${time}` : "para sempre"),
  contents: (was, now) => `O conteúdo era guardado ${was}, e agora ${now}`,
  results: (was, now) => `Os resultados eram guardados ${was}, e agora ${now}`,
  noAppeals: "Não é mais possível recorrer de uma decisão",
  appealsTo: (was, now) => `Os recursos iam para ${was} e agora vão para ${now}`,
  appealsTime: (was, now) =>
    `O prazo para responder a um recurso era de ${was} e agora é de ${now}`,

  marks: (does, mark) =>
    `${does ? "Agora marca" : "Não marca mais"} sua execução como ${mark}, o que uma regra testa.`,
  vouchesMore: (source) => `Atesta ${source} em um caminho em que não atestava.`,
  vouchesLess: (source) =>
    `Atesta menos valores como ${source}, o que uma regra de aprovação ou bloqueio testa.`,

  undeclared: "não é mais declarado",
  retyped: (was, now) => `era do tipo ${was} e agora é ${now}`,
  otherUnit: "tem outra moeda ou unidade",
  optional: "agora é opcional",
  notSecret: "não é mais secreto",
  notPersonal: "não é mais pessoal",
  anyArguments: "Agora aceita quaisquer argumentos.",
  argument: (name) => `Agora aceita o argumento ${name}.`,
  schema: "Seu esquema mudou e pode aceitar chamadas que eram bloqueadas.",
  readAs: (path, type) => `As regras agora leem args.${path} como ${type}.`,
  notSet: "indefinido",
  target: (was, now) => `Seu alvo, que retenções e orçamentos seguem, era ${was} e agora é ${now}.`,
  amount: (was, now) => `Seu valor era ${was} e agora é ${now}.`,
};
