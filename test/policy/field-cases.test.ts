import { describe, expect, test } from "vitest";
import { loadPolicy } from "../../src/files/load-policy.ts";
import { wordPolicyReason } from "../../src/messages/policy-reason.ts";
import { summarize } from "../../src/messages/summary.ts";
import { visible } from "../../src/messages/visible.ts";
import { english, examplePath, run } from "./setup.ts";

const policy = await loadPolicy(examplePath);
const summary = (tool, args) => summarize(tool, policy.tools.get(tool), { args }, english);
const mail = (fields) => ({ to: "ana@books.example", subject: "Hi", text: "", ...fields });

describe("bad arguments never pass", () => {
  test("while good ones do", () => {
    expect(run(policy, "refund_order", { order: "a", amount: 20 }).verdict).toBe("allow");
  });

  test.each([[undefined], [null], [""], ["20"], [-20], [[20]], [true], [20.001], [Number.NaN]])(
    "an amount of %j blocks, and is named",
    (amount) => {
      const { verdict, reason } = run(policy, "refund_order", { order: "a", amount });
      expect(verdict).toBe("block");
      expect(wordPolicyReason(reason, "en")).toMatch(/^The argument "amount" /);
      expect(wordPolicyReason(reason, "pt-BR")).toMatch(/^O argumento "amount" /);
    },
  );

  test.each([[null], [[]], [20], ['{"order":"a","amount":20}']])(
    "arguments of %j block",
    (args) => {
      const { reason } = run(policy, "refund_order", args);
      expect(wordPolicyReason(reason, "en")).toBe("The set of arguments must be an object.");
    },
  );
});

describe("no outside recipient slips through", () => {
  test("while inside ones are allowed", () => {
    expect(run(policy, "send_email", mail({ cc: "", bcc: [] })).verdict).toBe("allow");
  });

  test.each([
    [{ bcc: "eve@out.example" }, "eve@out.example"],
    [{ cc: ["rui@books.example", "eve@out.example"] }, "eve@out.example"],
    [{ to: "ana@books.example, eve@out.example" }, "eve@out.example"],
    [{ to: "ana@books.example; eve@out.example" }, "eve@out.example"],
    [{ to: "ana@books.example eve@out.example" }, "eve@out.example"],
    [{ to: '"ana@books.example" <eve@out.example>' }, "Write to eve@out.example about"],
    [{ to: "eve@out.example (ana@books.example)" }, "Write to eve@out.example about"],
    [{ to: "eve@out.example <ana@books.example>" }, "eve@out.example"],
    [{ to: "Staff: eve@out.example;" }, "eve@out.example"],
    [{ to: "eve@books.example.out.example" }, "eve@books.example.out.example"],
    [{ to: '"eve@out.example"@books.example' }, "eve@out.example"],
    [{ to: "eve%out.example@books.example" }, "eve%out.example"],
    [{ to: "<@out.example:ana@books.example>" }, "out.example"],
    [{ to: "ana@books.example\r\nBcc: eve@out.example" }, "eve@out.example"],
    [{ to: "ana@b\u043e\u043eks.example" }, "ana@xn--"],
    [{ to: "" }, "(none)"],
  ])("%j asks, and shows %s", (fields, shown) => {
    expect(run(policy, "send_email", mail(fields)).verdict).toBe("ask");
    expect(summary("send_email", mail(fields))).toContain(shown);
  });
});

describe("no command slips through", () => {
  const verdict = (command) =>
    run(policy, "run_diagnostic", { command }, { userRoles: ["engineer"] }).verdict;

  test.each(["ls", "ls -l *.log", "ls 'a;b'", "df  -h"])("%j is allowed", (command) => {
    expect(verdict(command)).toBe("allow");
  });

  test.each([
    ...["ls; rm x", "ls && rm x", "ls | rm x", "ls & rm x", "ls > x", "ls <(rm x)"],
    ...["ls $(rm x)", 'ls "$(rm x)"', "ls `rm x`", "ls $HOME", "ls $'\\x3b'", "X=1 ls"],
    ...["ls\nrm x", "ls\rrm x", "ls #'\nrm x'", "ls 'open", "ls\u00a0x"],
    ...["lsof", "./ls", "l?", "uptime -x", "df", ""],
  ])("%j asks", (command) => expect(verdict(command)).toBe("ask"));
});

describe("no content hides", () => {
  test("a summary that leaves text out says so", () => {
    const command = `ls${" ".repeat(5000)}; rm x`;
    expect(summary("run_diagnostic", { command })).toMatch(/… \(shortened\)$/);
    const to = Array.from({ length: 11 }, (_, index) => `p${index}@books.example`);
    expect(summary("send_email", mail({ to }))).toMatch(/\(shortened\)$/);
  });

  test("zero-width, direction, tag and terminal marks are shown as escapes", () => {
    expect(summary("send_email", mail({ subject: "a\u200bb\u202ec\u{e0041}\u001b[2J\n" }))).toBe(
      "Write to ana@books.example about a\\u{200B}b\\u{202E}c\\u{E0041}\\u{1B}[2J\\u{A}",
    );
  });

  test("a full view keeps its lines, but not a return that overwrites one", () => {
    expect(visible("ação\r\n\tb\rc", { multiline: true })).toBe("ação\r\n\tb\\u{D}c");
  });
});
