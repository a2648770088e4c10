// The policy format read straight from its description, sharing no code with the engine. It knows
// only the one tool signature that the property test generates.

const scores = { read: 0, "write-internal": 1, money: 2, identity: 2 };
const cents = (major) => Math.round(major * 100);
const list = (value) => (value === undefined || value === null ? [] : [value].flat());
const DOUBT = Symbol("doubt");

function valuesOf(subject, call) {
  const { args } = call;
  switch (subject) {
    case "amount":
      return [args.code === "USD" ? args.price : DOUBT];
    case "recipients":
      return [...list(args.to), ...list(args.cc)].map((to) => (to.includes("@") ? to : DOUBT));
    case "target":
      return [args.id.trim().toLowerCase()];
    case "user.roles":
      return call.userRoles;
    case "facts.ticket":
      return list(call.facts?.ticket);
    default:
      return list(subject.startsWith("args.") ? args[subject.slice(5)] : call[subject]);
  }
}

const passes = {
  equals: (value, operand) => value === operand,
  has: (value, operand) => value === operand,
  in: (value, operand) => operand.includes(value),
  notIn: (value, operand) => !operand.includes(value),
  min: (value, operand) => value >= operand,
  max: (value, operand) => value <= operand,
  above: (value, operand) => value > operand,
  below: (value, operand) => value < operand,
  matches: (value, operand) => new RegExp(`^(?:${operand})$`).test(value),
  domains: (value, operand) =>
    operand.some((domain) =>
      domain[0] === "*" ? value.endsWith(domain.slice(1)) : value.endsWith(`@${domain}`),
    ),
};

function isMet(test, operand, values, allow) {
  if (values.includes(DOUBT)) return !allow;
  if (test === "present") return operand === values.length > 0;
  if (values.length === 0) return test === "notIn" && !allow;
  if (test === "maxCount") return values.length <= operand;
  const passing = values.filter((value) => passes[test](value, operand));
  return allow && test !== "has" ? passing.length === values.length : passing.length > 0;
}

function matches(rule, call) {
  const on = (seen) =>
    Object.entries(rule.if).every(([subject, tests]) =>
      Object.entries(tests)
        .filter(([test]) => test !== "currency")
        .every(([test, operand]) =>
          isMet(test, operand, valuesOf(subject, seen), rule.then === "allow"),
        ),
    );
  const fromHost = "facts.ticket" in rule.if || "user.roles" in rule.if;
  if (rule.then === "allow") return (call.attested || !fromHost) && on(call);
  const unclaimed = call.attested ? call : { ...call, facts: {}, userRoles: [] };
  return on(call) || on({ ...unclaimed, confidence: undefined });
}

/** The verdict and the names of the budgets to charge, given each budget's use. */
export function naiveDecide({ tools: { t: tool }, budgets }, call, used) {
  const { args } = call;
  const blocked = { verdict: "block", charged: [] };
  const valid =
    typeof args.price === "number" &&
    args.price >= 0 &&
    cents(args.price) / 100 === args.price &&
    !("stray" in args);
  if (!valid) return blocked;

  const hasRoom = (name) => {
    const { calls, amount } = budgets[name];
    if (calls !== undefined) return used[name] + 1 <= calls;
    return args.code === "USD" && used[name] + cents(args.price) <= cents(amount);
  };
  const caps = tool.budgets.filter((name) => budgets[name].exceeded === "block");
  const allowances = tool.budgets.filter((name) => !caps.includes(name));
  const matching = (then) => tool.rules.filter((r) => r.then === then && matches(r, call));
  const asked = { verdict: "ask", charged: caps.toSorted() };

  if (tool.decision === "block" || matching("block").length > 0) return blocked;
  if (!caps.every(hasRoom)) return blocked;
  if (tool.decision === "ask" || matching("ask").length > 0) return asked;
  if (!allowances.every(hasRoom)) return asked;
  const withRoom = matching("allow").filter((rule) => rule.budgets.every(hasRoom));
  const score = scores[tool.class];
  const allowed =
    matching("allow").length > 0
      ? withRoom.length > 0
      : score === 0 || (score === 1 && allowances.length > 0);
  if (!allowed) return asked;
  const charged = new Set([...tool.budgets, ...withRoom.flatMap((rule) => rule.budgets)]);
  return { verdict: "allow", charged: [...charged].sort() };
}
