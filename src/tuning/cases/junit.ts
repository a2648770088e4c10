import { visible } from "../../messages/visible.ts";
import type { CaseResult, CasesReport } from "./run.ts";

/** The report as JUnit XML: a suite for each file, and one for the rules that no case reaches. */
export function junitOf(report: CasesReport, strict: boolean): string {
  const files = [...new Set(report.cases.map(({ file }) => file))];
  const suites = files.map((file) => {
    const cases = report.cases.filter((result) => result.file === file);
    const failures = cases.filter(({ failure }) => failure).length;
    return element(
      "testsuite",
      { name: file, tests: cases.length, failures },
      cases.flatMap(caseOf),
    );
  });
  const unreached = report.unreached.length;
  if (unreached > 0) {
    const cases = report.unreached.flatMap(({ tool, rule, condition }) => {
      const outcome = element(strict ? "failure" : "skipped", {
        message: `No case matches ${condition}.`,
      });
      return element("testcase", { classname: tool, name: rule }, outcome);
    });
    const counts = { tests: unreached, [strict ? "failures" : "skipped"]: unreached };
    suites.push(element("testsuite", { name: "rules that no case reaches", ...counts }, cases));
  }
  const totals = {
    tests: report.cases.length + unreached,
    failures: report.failed + (strict ? unreached : 0),
  };
  const root = element("testsuites", { name: "askfirst policy test", ...totals }, suites.flat());
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...root, ""].join("\n");
}

function caseOf({ file, name, seconds, failure }: CaseResult): string[] {
  const outcome =
    failure && element("failure", { message: `Line ${failure.line}: ${failure.message}` });
  return element("testcase", { classname: file, name, file, time: seconds }, outcome);
}

function element(tag: string, attributes: Record<string, string | number>, inner: string[] = []) {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(value)}"`);
  const start = `<${tag}${pairs.join("")}`;
  if (inner.length === 0) return [`${start}/>`];
  return [`${start}>`, ...inner.map((line) => `  ${line}`), `</${tag}>`];
}

/** XML has no way to write a control character or a noncharacter, not even as a reference. */
function escaped(value: string | number): string {
  return visible(String(value))
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}
