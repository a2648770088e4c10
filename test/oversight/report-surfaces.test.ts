import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { askfirst, enterEmptyFolder, json, ok, project } from "../cli/shell.ts";
import { propose, small, stage } from "../server/stage.ts";
import { openShop, policyText } from "../tuning/recalibrate-stage.ts";

test("the command line plants a drill, marks an incident and reports on both", async () => {
  const { token, refund, gate } = await project();
  const ran = await refund(20);
  await gate.executor().claim(ran.id, { attempt: "a" });
  await gate.executor().report(ran.id, { attempt: "a", outcome: "succeeded" });

  expect((await askfirst("drill plant")).stderr).toContain("Drills are off");
  await ok("drill on");
  const id = await ok("drill plant --flaw amount");
  expect(await ok(`show ${id} --token ${token}`)).not.toMatch(/drill/i);
  expect(await ok(`approve ${id} --token ${token}`)).toContain("This was a drill");
  expect(await ok("drill")).toMatch(/amount +missed +ana@shop.example/);

  await ok(`incident mark ${ran.id} --token ${token} --reason`, "Wrong customer");
  expect(await ok("incident")).toMatch(/By +ana@shop.example\n +Reason +Wrong customer/);
  expect(await json("report")).toMatchObject({
    total: { allowed: 1, asked: 0 },
    drills: { missed: 1, catchRate: 0 },
    incidents: { count: 1 },
  });
  expect(await ok("report")).toMatch(/Drills caught +0% \(0 of 1\)/);
  expect(await ok("report --html --locale pt-BR")).toContain("<h1>Relatório de supervisão</h1>");
  expect(await ok("report --csv")).toContain('"tools","issue_refund",1,0,0');
  expect((await askfirst("report --strict")).code).toBe(0);
  for (const n of [1, 2, 3, 4, 5]) await gate.agent("bot").propose({ tool: "wire" }, `k${n}`);
  expect((await askfirst("report --strict")).code).toBe(1);

  for (const words of ["report --tenant nobody", "report --csv --html", "recalibrate --tool x"]) {
    expect((await askfirst(words)).code).toBe(2);
  }
  for (const words of ["drill on", "drill list", "incident list"]) {
    expect((await askfirst(`${words} --tenant defualt`)).stderr).toContain("no tenant");
  }
  const misspelt = await askfirst('drill plant --lesson x --proposal {"tool":"refnd","args":{}}');
  expect(misspelt.stderr).toContain('no tool "refnd"');
});

test("recalibrate changes nothing, and git applies its patch", async () => {
  enterEmptyFolder();
  writeFileSync("askfirst.yaml", policyText);
  const { routine, refund } = await openShop({ data: ".askfirst" });
  await routine(60, (n) => refund(60 + n, `c_${n % 6}`));
  const told = await ok("recalibrate");
  expect(told).toContain("60 asks on 10 days, all approved, by 1 reviewer");
  expect(told).toContain("Asks 60 → 0 (60 saved)");
  expect(told).toContain("money in 24 hours: 500 USD → 1,199 USD");

  mkdirSync("below");
  process.chdir("below");
  const away = await askfirst("--policy ../askfirst.yaml --data ../.askfirst recalibrate --patch");
  process.chdir("..");
  expect(away.stderr).toContain('git -C ".." apply');

  const { stdout: input } = await askfirst("recalibrate --patch");
  expect(away.stdout).toBe(input);
  expect(readFileSync("askfirst.yaml", "utf8")).toBe(policyText);
  execFileSync("git", ["apply"], { input });
  expect(await json("policy exposure")).toMatchObject({ money: { USD: 1199 } });
});

test("over HTTP, each route keeps to its roles and its tenant", async () => {
  const { send, program, person } = await stage();
  const bot = await program(["agent", "executor"]);
  const ran = await propose(bot, small, { claim: "a" });
  const admin = await program(["admin"], { name: "ops" });
  const auditor = await program(["auditor"], { name: "audit" });
  const foreign = await program(["admin"], { tenant: "other" });
  const ana = await person();
  const statuses = (method, path, body, ...callers) =>
    Promise.all(callers.map(async ({ key }) => (await send(method, path, { key, body })).status));

  for (const path of ["/v1/report", "/v1/report.csv", "/v1/report.html", "/v1/drills"]) {
    expect(await statuses("GET", path, undefined, bot, ana, auditor)).toEqual([403, 403, 200]);
  }
  const total = async ({ key }) => (await send("GET", "/v1/report", { key })).body.total.allowed;
  expect([await total(admin), await total(foreign)]).toEqual([1, 0]);
  for (const query of ["since=soon", "tenant=other"]) {
    expect(await statuses("GET", `/v1/report?${query}`, undefined, admin)).toEqual([400]);
  }

  expect(await statuses("PATCH", "/v1/drills", { on: true }, auditor, admin)).toEqual([403, 204]);
  const drill = { proposal: { tool: "refund", args: { ...small, amount: 400 } }, lesson: "No." };
  expect(await statuses("POST", "/v1/drills", drill, ana, admin)).toEqual([403, 200]);
  expect((await ana.list({ state: "pending" })).items).toMatchObject([{ agent: "bot" }]);

  const path = `/v1/actions/${ran.id}`;
  expect(await statuses("POST", `${path}/incident`, {}, bot, foreign, ana)).toEqual([
    403, 404, 200,
  ]);
  expect((await send("GET", "/v1/incidents", auditor)).body.items).toHaveLength(1);
  expect(await statuses("POST", `${path}/clear-incident`, {}, auditor, ana)).toEqual([403, 204]);
  expect((await send("GET", `${path}/incident`, ana)).body).toEqual({ incident: null });
});
