import { describe, expect, test } from "vitest";
import { reportCsv } from "../../src/oversight/report/csv.ts";
import { reportHtml } from "../../src/oversight/report/html.ts";
import { readPeriod } from "../../src/oversight/report/period.ts";
import { buildReport } from "../../src/oversight/report/report.ts";
import { fakeClock } from "../../src/testing/index.ts";
import { deskPolicy, openDesk } from "../support/desk.ts";
import { onEachStore } from "../support/stores.ts";
import { withDrills } from "./drills-stage.ts";

async function open(options = {}) {
  const clock = fakeClock("2030-03-04T09:00:00Z");
  const desk = await withDrills(await openDesk({ clock, ...options }));
  const report = (input = {}, more = {}) => {
    const period = readPeriod(input, clock.now());
    return buildReport(desk.core, { tenants: ["default"], period, ...more });
  };
  let customers = 0;
  const asks = (count) =>
    Promise.all(Array.from({ length: count }, () => desk.refund(100, `c_${customers++}`)));
  const flags = async (code) => (await report()).flags.filter((flag) => flag.code === code);
  return { ...desk, clock, report, asks, flags };
}

onEachStore((newStore) => {
  test("counts each outcome and its time by tool, class, queue, tenant and reviewer", async () => {
    const desk = await open(await newStore());
    const { gate, clock, refund, propose, ben, report } = desk;
    await desk.run(refund(20));
    await propose("search", { text: '"askedAt":', irreversible: true });
    await propose("refund", { customer: "c_1" });
    const [approved, edited, rejected, large] = await Promise.all(
      [400, 300, 200, 9000, 100].map((amount) => refund(amount, `c_${amount}`)),
    );
    const mail = await propose("email", { to: "rui@acme.example", body: "Private words" });
    await propose(
      "refund",
      { customer: "c", amount: 70 },
      { as: gate.agent("bot", { tenant: "loja" }) },
    );
    clock.advance("1m");
    await desk.approve(approved);
    clock.advance("1m");
    await desk.edit(edited, { customer: "c_300", amount: 30 }, ben);
    await desk.approve(large);
    clock.advance("1m");
    await desk.reject(rejected, { reason: "Private reason" });
    await desk.approve(large, ben);
    await desk.bot.cancel(mail.id);
    await desk.reject(await desk.written());
    await desk.approve(await desk.written(), ben);
    await desk.written();
    clock.advance("5h");
    await desk.written();

    const { total, tools, classes, queues, reviewers, drills, waits, trend } = await report();
    const outcomes = { approved: 2, edited: 1, rejected: 1, expired: 1 };
    expect(total).toMatchObject({ allowed: 2, asked: 6, blocked: 1, ...outcomes });
    expect(total.rates).toEqual({ approved: 0.4, edited: 0.2, rejected: 0.2, expired: 0.2 });
    expect(total.timeToDecide).toEqual({ median: 120_000, p90: 180_000 });
    expect(tools).toMatchObject([
      { name: "refund", allowed: 1, asked: 5, blocked: 1, ...outcomes },
      { name: "email", asked: 1, rates: null, timeToDecide: null },
      { name: "search", allowed: 1 },
    ]);
    expect(classes.map(({ name }) => name)).toEqual(["money", "write-external", "read"]);
    expect(queues).toMatchObject([{ name: "finance", ...outcomes }, { name: "support" }]);
    expect(reviewers).toMatchObject([
      { name: "ana@example.com", approved: 2, edited: 0, rejected: 1, caught: 1, missed: 0 },
      { name: "ben@example.com", approved: 1, edited: 1, rejected: 0, caught: 0, missed: 1 },
    ]);
    expect(drills).toEqual({ caught: 1, missed: 1, expired: 1, catchRate: 0.5 });
    expect(waits.map(({ decisions }) => decisions)).toEqual([0, 0, 4, 0, 0, 0]);
    expect(trend.points.at(-1)).toMatchObject(outcomes);

    const both = await report({}, { tenants: ["default", "loja"], anonymous: true });
    expect(both.tenants).toMatchObject([{ asked: 6 }, { name: "loja", asked: 1, expired: 1 }]);
    expect(JSON.stringify(both)).not.toMatch(/Private|@|c_\d/);
  });

  test("a period takes the calls and the decisions that fall in it, across pages", async () => {
    const { clock, report, propose, refund, approve } = await open(await newStore());
    const searches = (count) =>
      Promise.all(Array.from({ length: count }, () => propose("search", {})));
    await searches(3);
    clock.advance("14h");
    const late = await refund(400);
    clock.advance("1h");
    await searches(401);
    await approve(late);
    clock.advance("24h");
    await searches(2);

    const day = async (date) => (await report({ since: date, until: date })).total;
    expect(await day("2030-03-03")).toMatchObject({ allowed: 0, asked: 0 });
    expect(await day("2030-03-04")).toMatchObject({ allowed: 3, asked: 1, approved: 0 });
    expect(await day("2030-03-05")).toMatchObject({ allowed: 401, asked: 0, approved: 1 });
  });

  test("lists incidents, flags old scores, and still counts an erased action", async () => {
    const policy = deskPolicy(({ tools }) => {
      tools.credit.reviewed = "2030-03-01";
      tools.email.reviewed = "2030-05-01";
    });
    const desk = await open({ ...(await newStore()), policy });
    const { core, boss, clock, report, flags } = desk;
    await desk.propose("search", {});
    expect(await flags("stale_score")).toEqual([]);
    clock.advance("100d");
    const { id } = await desk.run(desk.refund(400));
    await core.api(boss).markIncident(id, {});
    await desk.gate.erase({ subject: "c_1", vacuum: false });

    expect(await report()).toMatchObject({
      total: { approved: 1 },
      incidents: { count: 1, items: [{ action: id, tool: "refund", unattended: false }] },
    });
    expect(await flags("stale_score")).toMatchObject([
      { subject: "search", reviewed: null },
      { subject: "credit", reviewed: "2030-03-01" },
    ]);
  });
});

describe("flags", () => {
  test("a drill is not a tool's first call", async () => {
    const { written, clock, flags } = await open();
    await written();
    clock.advance("100d");
    expect(await flags("stale_score")).toEqual([]);
  });

  test("a queue that refuses next to nothing, once it has decided enough", async () => {
    const { asks, approve, reject, flags } = await open();
    const all = await asks(51);
    await Promise.all(all.slice(0, 49).map((ask) => approve(ask)));
    expect(await flags("rubber_stamp")).toEqual([]);
    await reject(all[49]);
    expect(await flags("rubber_stamp")).toMatchObject([{ subject: "finance", decided: 50 }]);
    await reject(all[50]);
    expect(await flags("rubber_stamp")).toEqual([]);
  });

  test("a reviewer who clears old asks in a burst, and not one who takes time", async () => {
    const { asks, approve, ana, ben, clock, flags } = await open();
    const all = await asks(20);
    clock.advance("30m");
    for (const [index, ask] of all.entries()) {
      clock.advance(index < 10 ? 1 : 5);
      await approve(ask, index < 10 ? ana : ben);
    }
    expect(await flags("hasty_reviewer")).toMatchObject([
      { subject: "ana@example.com", approved: 10, hasty: 9 },
    ]);
  });

  test("a tool that ran unattended although the model called it irreversible", async () => {
    const { refund, propose, flags } = await open();
    await propose("restart", { service: "cache" }, { irreversible: true });
    await propose("search", { irreversible: true });
    await refund(400, "c_1", { irreversible: true });
    expect(await flags("irreversible_allowed")).toMatchObject([{ subject: "restart", calls: 1 }]);
  });

  test("a frequent undeclared tool, among thousands of made-up names", async () => {
    const { propose, report } = await open({ verify: false });
    const names = Array.from({ length: 2400 }, (_, n) => (n % 100 === 0 ? "wire" : `tool_${n}`));
    await Promise.all(names.map((name) => propose(name, {})));
    const { flags, tools, total } = await report();
    expect(flags).toMatchObject([{ code: "undeclared_tool", subject: "wire", calls: 24 }]);
    expect([tools, total.blocked]).toEqual([[], 2400]);
  });
});

describe("exports", () => {
  async function reportOn(...names) {
    const { propose, report } = await open();
    await Promise.all(names.flatMap((name) => [1, 2, 3, 4, 5].map(() => propose(name, {}))));
    return report();
  }

  test.each([
    ['=HYPERLINK("x")', `"'=HYPERLINK(""x"")"`],
    ["+1", `"'+1"`],
    ["-1", `"'-1"`],
    ["@SUM(A1)", `"'@SUM(A1)"`],
    [" =1", `"' =1"`],
    ["＝1", `"'＝1"`],
    ["007", `"'007"`],
    ["true", `"'true"`],
    ["SEPT2", `"'SEPT2"`],
    ["a;=1+1", `"a;'=1+1"`],
    ["a\u202eb,c", '"a\\u{202E}b,c"'],
    ["envío", '"envío"'],
  ])("in CSV, the name %j stays text", async (name, written) => {
    expect(reportCsv(await reportOn(name))).toContain(`\r\n"flags",${written},`);
  });

  test("in HTML, a name stays text, and nothing is fetched", async () => {
    const page = reportHtml(await reportOn("<img src=x onerror=alert(1)>"), "en");
    expect(page).toContain("&lt;img src=x onerror=alert(1)&gt;");
    expect(page).not.toMatch(/<img|<script|https?:/);
  });
});

describe("a period", () => {
  const now = Date.parse("2030-03-04T09:00:00Z");
  const read = (input) => Object.values(readPeriod(input, now)).map((at) => new Date(at).toJSON());

  test("is a quarter, dates or an age, and ends no later than now", () => {
    const quarter = ["2029-10-01T00:00:00.000Z", "2030-01-01T00:00:00.000Z"];
    expect(read({ quarter: " 2029 q4" })).toEqual(quarter);
    expect(read({ since: "2029-10-01", until: "2029-12-31" })).toEqual(quarter);
    expect(read({ since: "2d", until: "2031-01-01" })).toEqual([
      "2030-03-02T09:00:00.001Z",
      "2030-03-04T09:00:00.001Z",
    ]);
  });

  test.each([
    [{ since: "01/02/2030" }, "since: "],
    [{ since: "3m" }, "months or minutes"],
    [{ until: "2030-02-30" }, "until: "],
    [{ quarter: "2030-Q5" }, "quarter: "],
    [{ quarter: "2030-Q3" }, "before now"],
    [{ quarter: "2030-Q1", since: "1d" }, "either"],
  ])("%j is refused", (input, message) => {
    expect(() => read(input)).toThrow(message);
  });
});
