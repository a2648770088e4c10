export async function linesOf(source) {
  const lines = [];
  for await (const line of source) lines.push(line);
  return lines;
}

/** Sentences that the gate composes on each read. A later version may word them better. */
const WORDING = ["message", "userMessage", "explanation"];

/** What a gate shows of each tenant. */
export async function readAll(gate) {
  const contents = {};
  for (const tenant of await gate.audit.tenants()) {
    const admin = gate.admin({ tenant });
    contents[tenant] = {
      actions: (await admin.list({ order: "oldest" })).items,
      holds: (await admin.holds()).map((hold) => ({ ...hold, action: hold.action.id })),
      freezes: await admin.freezes(),
      people: await admin.people(),
      keys: await admin.keys(),
      openAppeals: (await admin.appeals()).items,
      answeredAppeals: (await admin.appeals({ state: "answered" })).items,
    };
  }
  return JSON.parse(
    JSON.stringify(contents, (name, value) => (WORDING.includes(name) ? undefined : value)),
  );
}
