import fc from "fast-check";
import { expect, test } from "vitest";
import { readAmount } from "../../src/messages/amount.ts";
import { formatMoney } from "../../src/messages/format.ts";

test.each([
  ["1.234,56", "pt-BR", "BRL", 123456],
  ["1234,5", "pt-BR", "BRL", 123450],
  [" R$ 1.234.567 ", "pt-BR", "BRL", 123456700],
  ["1,234.56", "en", "USD", 123456],
  ["0.29 usd", "en", "USD", 29],
  ["1,234", "en", "JPY", 1234],
  ["1.234", "en", "KWD", 1234],
  ["1.234", "pt-BR", "BRL", "ambiguous"],
  ["1,500", "pt-BR", "BRL", "ambiguous"],
  ["1,234", "en", "USD", "ambiguous"],
  ["1.500", "en", "USD", "ambiguous"],
  ["12.50", "pt-BR", "BRL", "ambiguous"],
  ["12,50", "en", "USD", "ambiguous"],
  ["1,234.56", "pt-BR", "BRL", "ambiguous"],
  ["1,23,4.00", "en", "USD", "ambiguous"],
  ["0.001", "en", "USD", "fraction"],
  ["-40", "en", "USD", "negative"],
  ["", "en", "USD", "not_a_number"],
  ["1e3", "en", "USD", "not_a_number"],
  ["1$2", "en", "USD", "not_a_number"],
  ["R$ 40", "pt-BR", "USD", "not_a_number"],
  ["9".repeat(16), "en", "USD", "too_large"],
])("%j in %s as %s is %s", (typed, locale, currency, expected) => {
  expect(readAmount(typed, locale, currency)).toBe(expected);
});

test("an amount typed as it is shown reads back as itself", () => {
  const currencies = fc.constantFrom("USD", "BRL", "EUR", "JPY", "KWD", "CLP");
  const property = fc.property(
    fc.nat(),
    currencies,
    fc.constantFrom("en", "pt-BR"),
    (minor, currency, locale) => {
      expect(readAmount(formatMoney({ minor, currency }, locale), locale, currency)).toBe(minor);
    },
  );
  fc.assert(property, { seed: 3, numRuns: 500 });
});
