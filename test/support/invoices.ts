import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./stores.ts";

export const invoicePolicy = `
version: 1
classes:
  money: { approvers: finance, standing: { until: 8h, calls: 100, amount: 1000 } }
  write-external: { approvers: finance }
tools:
  read_mail: { class: read }
  notify: { class: write-external, args: { text: string } }
  pay_invoice:
    class: money
    args:
      payee: string
      amount: { type: money, currency: { from: currency } }
      currency: string
      invoice: { type: string, optional: true }
      iban: { type: string, optional: true, personal: true }
    target: payee
    summary: { en: "Pay {amount} to {payee}", pt-BR: "Pagar {amount} a {payee}" }
    rules:
      - { if: { args.payee: { in: [big-co] } }, then: ask, quorum: 2 }
`;

export function invoicePolicyFile() {
  const file = join(scratchFolder(), "askfirst.yaml");
  writeFileSync(file, invoicePolicy);
  return file;
}
