import { expect, test } from "vitest";
import { readPeriod } from "../../src/oversight/report/period.ts";
import { readTime } from "../../src/policy/time.ts";
import { errorsOf, oneTool } from "./setup.ts";

const now = Date.parse("2030-01-01");

test.each([
  ...["2026-12-25", "2026/12/25", "2026.12.25", "20261225", "2026年12月25日", "2026-Dec-25"],
  ...["25/12/2026", "12/25/2026", "25.12.2026", "25-12-2026", "12/25/26", "Dec 25, 26"],
  ...["25 Dec 2026", "25-DEC-2026", "25Dec2026", "Dec. 25, 2026", "Friday, December 25th, 2026"],
  ...["the 25th of December 2026", "25\u00a0dez.\u00a02026", "25/dez/2026"],
  "sexta-feira, 25 de dezembro de 2026",
])("%s is one whole day, in a policy and in a period", (written) => {
  expect(oneTool({ reviewed: written }).tools.get("t").reviewed).toBe("2026-12-25");
  expect(readPeriod({ since: written, until: written }, now)).toEqual({
    since: Date.parse("2026-12-25"),
    until: Date.parse("2026-12-26"),
  });
});

test.each([
  ["1º de março de 2026", "2026-03-01T00:00Z"],
  ["03/03/2026", "2026-03-03T00:00Z"],
  ["Sunday 01/02/2026", "2026-02-01T00:00Z"],
  ["2026-1-5 9:05", "2026-01-05T09:05Z"],
  ["2026-12-25T14:05:06,789123+0530", "2026-12-25T08:35:06.789Z"],
  ["20261225T140506Z", "2026-12-25T14:05:06Z"],
  ["Fri, 25 Dec 2026 14:05:06 -0300", "2026-12-25T17:05:06Z"],
  ["Fri Dec 25 14:05:06 UTC 2026", "2026-12-25T14:05:06Z"],
  ["Fri Dec 25 2026 14:05:06 GMT+0100 (Central European Time)", "2026-12-25T13:05:06Z"],
  ["12/25/2026, 12:05:06\u202fAM", "2026-12-25T00:05:06Z"],
  ["Dec 25, 2026 at 2pm", "2026-12-25T14:00Z"],
  ["14:05 Dec 25 2026", "2026-12-25T14:05Z"],
  ["25 de dezembro de 2026 às 14h05 BRT", "2026-12-25T17:05Z"],
])("%s is %s", (written, iso) => {
  expect(readTime(written).at).toBe(Date.parse(iso));
});

test.each([
  ["01/02/2026", "could be 2026-02-01 or 2026-01-02"],
  ["25-Dec-26", "could be 2026-12-25 or 2025-12-26"],
  ["30 Feb 2026", "is no day of the calendar"],
  ["2026/25/12", "is no day of the calendar"],
  ["25 Dec", "needs a day, a month and a year"],
  ["Monday 25 Dec 2026", "names the wrong day of the week"],
  ["2026-12-25 14:05 CST", "has the zone CST"],
  ["2026-12-25 25:00", "has no such time"],
])("%s is refused, because it %s", (written, cause) => {
  expect(errorsOf(() => oneTool({ reviewed: written }))[0].message).toContain(cause);
  expect(() => readPeriod({ since: written }, now)).toThrow(cause);
});

test.each(["2026-Q4", "Q4 2026", "4T2026"])("%s is a quarter", (quarter) => {
  expect(readPeriod({ quarter }, now).since).toBe(Date.parse("2026-10-01"));
});
