export * as en from "./en/index.ts";
export * as "pt-BR" from "./pt-BR/index.ts";
