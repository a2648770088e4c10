import type { CommandHint, FileProblem } from "../policy/decision.ts";
import type { Locale } from "../policy/locale.ts";

const en = {
  so: (cause: string) => `${cause}, so it needs a person's approval.`,
  program: (name: string) => `The policy's list of commands does not have "${name}"`,
  flag: (name: string) => `The flag ${name} is not known to be ordinary for this command`,
  commands: {
    program: "The policy's list of commands does not have one that this line runs",
    word: "This line gives a listed command something that is not known to be ordinary for it",
    writes: "This line writes a file, which the policy's list of commands does not cover",
    elsewhere: "This line works or writes outside what the policy allows",
    syntax: "This line cannot be read as Bash with certainty",
    too_long: "This line is too long to judge",
    expansion: "This line uses a variable or a command's output, which is known only once it runs",
    construct: "This line has a loop, a function or another form that the gate does not follow",
    variable: "This line sets a variable that could change what runs",
    pattern: "Which files a pattern in this line stands for cannot be told beforehand",
    folder: "The folder that this line moves to cannot be told beforehand",
  } satisfies Record<CommandHint["kind"], string>,
  files: {
    secret: "This call reaches a file that holds secrets",
    searched_secret: "This search would print from a file that holds secrets",
    wide_search: "This search is too wide or too intricate to check for files that hold secrets",
    may_be_own: "A word of this line names the gate's own policy, data or settings",
    unresolved: "A path in this line cannot be resolved",
  } satisfies Record<FileProblem, string>,
};

const ptBR: typeof en = {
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

const wordings: Record<Locale, typeof en> = { en, "pt-BR": ptBR };

export function wordCommandHint({ kind, word }: CommandHint, locale: Locale): string {
  const words = wordings[locale];
  if (word === undefined) return words.so(words.commands[kind]);
  return words.so(kind === "program" ? words.program(word) : words.flag(word));
}

export function wordFileProblem(
  problem: FileProblem,
  name: string | undefined,
  locale: Locale,
): string {
  const words = wordings[locale];
  return words.so(words.files[problem] + (name ? ` ("${name}")` : ""));
}
