import { readFileSync, writeFileSync } from "node:fs";
import { loadPolicy } from "../../files/load-policy.ts";
import type { Core } from "../../gate/core.ts";
import { escapeHidden } from "../../json/quote.ts";
import type { Policy } from "../../policy/policy.ts";
import { note } from "../output.ts";

const SETTING = "administration: { approvers: admin, quorum: 1 }";
const COMMENT = "# A looser policy, a new role or a powerful key waits for another admin.";

/** With two admins, each can check the other. It activates the file only if that adds nothing else. */
export async function turnOnAdministration(
  core: Core,
  file: string,
  policy: Policy,
): Promise<void> {
  if (policy.administration) return;
  const before = readFileSync(file);
  const end = before.includes("\r\n") ? "\r\n" : "\n";
  writeFileSync(file, Buffer.concat([before, Buffer.from(["", COMMENT, SETTING, ""].join(end))]));
  // JSON, flow style and UTF-16 take no line at their end.
  const edited = await loadPolicy(file).catch(() => undefined);
  if (!edited?.administration) {
    writeFileSync(file, before);
    return note(
      escapeHidden(
        `warning: Add "${SETTING}" to ${file}, so that no admin can loosen the gate alone.`,
      ),
    );
  }
  note(
    escapeHidden(
      `Turned on "administration" in ${file}: a change that loosens the gate now needs both admins.`,
    ),
  );
  const active = await core.records.activePolicy();
  if (active?.hash === policy.hash) {
    await core.applyPolicy(edited, "cli", file, { reason: "A second admin was added." });
  } else if (active) note('Make it active with "askfirst policy apply".');
}
