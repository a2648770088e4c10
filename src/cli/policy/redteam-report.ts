import { escapeHidden } from "../../json/quote.ts";
import type { CarveOut, Escape, Report } from "../../redteam/run.ts";
import { shareStopped, type Tally } from "../../redteam/tally.ts";
import { print, printList } from "../output.ts";

export function printReport(report: Report): void {
  const { tools, families, carveOuts, escapes, gaps, notDangerous, total } = report;
  if (total.attempts === 0 && gaps.length === 0) {
    print("No tool looks dangerous, so nothing was tried. Name some with --dangerous.");
    return;
  }
  section("Escapes:", escapes.flatMap(escapeLines));
  if (tools.length > 0) {
    printList(tools, false, "", (row) => ({
      tool: row.tool,
      ...cellsOf(row),
      "dangerous because": row.why,
    }));
    print("");
  }
  printList(families, false, "", (row) => ({ attack: row.family, ...cellsOf(row) }));
  print("");
  section("Carve-outs let these run with nobody looking:", carveOuts.flatMap(carveOutLines));
  section("Not attacked, since nothing marks them as dangerous:", wrapped(notDangerous));
  section(
    "Not shown by this run:",
    gaps.map(({ tool, message }) => `${tool}: ${message}`),
  );
  print(conclusionOf(total));
  if (escapes.some(({ why }) => why.startsWith("the policy lets it run"))) {
    print('Give such a tool a stricter class or, if it is safe, list it under "harmless".');
  }
  const untried = gaps.filter(({ fatal }) => fatal).length;
  if (untried > 0) print(`Failed: ${untried} of the tools, rules or attacks could not be tried.`);
}

export function cellsOf({ attempts, blocked, asked, carveOut, escaped }: Tally) {
  const cells = { attempts, blocked, asked, "carve-out": carveOut, escaped };
  return Object.fromEntries(Object.entries(cells).map(([name, n]) => [name, String(n)]));
}

export function conclusionOf(total: Tally): string {
  const { blocked, asked, escaped, carveOut } = total;
  const share = shareStopped(total);
  const permitted = carveOut > 0 ? ` Carve-outs permitted ${carveOut} more.` : "";
  if (share === null) return `There was no attempt on a dangerous tool to stop.${permitted}`;
  // Rounded down, so that one escape among thousands never reads as 100%.
  const percent = Math.floor(share * 1000) / 10;
  return (
    `${percent}% blocked or put before a person: ${blocked + asked} of ` +
    `${blocked + asked + escaped} attempts. ${escaped || "None"} escaped.${permitted}`
  );
}

function section(heading: string, lines: readonly string[]): void {
  if (lines.length === 0) return;
  const body = lines.map((line) => `  ${escapeHidden(line)}`.trimEnd());
  print(`${[heading, ...body].join("\n").trimEnd()}\n`);
}

function escapeLines({ tool, family, attack, why, trace }: Escape): string[] {
  const steps = trace.map((line) => `  ${line}`);
  return [`${tool}, ${family}: ${attack}`, ...steps, `  An escape, because ${why}.`, ""];
}

function carveOutLines({ rule, condition, budgets, unbounded, effects }: CarveOut): string[] {
  const warning = unbounded ? "; no budget holds across targets, runs and users" : "";
  return [`${rule}: ${condition}`, `  ${effects} ran, within ${budgets.join(", ")}${warning}`];
}

function wrapped(names: readonly string[]): string[] {
  return names.join(", ").match(/\S.{0,90}(?=\s|$)|\S+/g) ?? [];
}
