import type { Words } from "../index.ts";

export const changes: Words["changes"] = {
  summaries: {
    policy: ({ policy = "" }) => `Ativar uma política mais permissiva, ${policy.slice(0, 12)}`,
    person: ({ email, gains }) =>
      gains ? `Dar a ${email} os papéis: ${gains}` : `Readmitir ${email}`,
    key: ({ name, roles }) => `Criar a chave ${name}, com os papéis: ${roles}`,
    passkey: ({ email }) =>
      `Dar a ${email} outra chave de acesso. Confirme antes que foi essa pessoa que a cadastrou`,
  },
  own: "Esta alteração é sua, por isso outra pessoa precisa decidir.",
  uneditable:
    "Uma alteração do askfirst não pode ser editada. Rejeite-a, e quem a pediu poderá pedir de novo.",
};
