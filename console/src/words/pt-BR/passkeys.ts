import type { passkeys as english } from "../en/passkeys.ts";

export const passkeys: typeof english = {
  title: "Chaves de acesso",
  lead: "Entre sem link e aprove o que a política quer assinado.",
  add: "Adicionar uma chave de acesso",
  added: (time) => `Adicionada em ${time}`,
  proof: "Para adicionar outra, você confirma antes com uma que já tem.",
  approval:
    "Outra chave de acesso, mesmo no lugar de uma perdida, só funciona depois que outra pessoa aprovar.",
  asked: "Seu pedido foi enviado. Veja como ele está.",
  lost: "Você já teve uma chave de acesso, então quem opera o askfirst precisa redefinir as suas, com askfirst people reset-passkeys.",
  elsewhere: (site) => `As chaves de acesso só funcionam em ${site}. Entre por lá para usá-las.`,
  noSite: "As chaves de acesso exigem que o console tenha um endereço https:// com nome de host.",
  remove: "Remover",
  removeTitle: "Remover esta chave de acesso?",
  removeHint: "Ela deixa de funcionar na hora.",
  removeLast: "É a sua única. Você não poderá adicionar outra sem a ajuda de alguém.",
  signIn: "Entrar com uma chave de acesso",
  needed: "Para aprovar, é preciso a sua chave de acesso. Para rejeitar, não.",
  addFirst: "Adicionar uma chave de acesso em Preferências",
};
