/**
 * Whether an event comes from another agent that also loads Claude Code's settings. Copilot stamps
 * each event with the time, and Cursor with its version. Claude Code does neither, and names its
 * permission mode in every call, so a stamp in a later version of it would not open the gate.
 */
export function isFromAnotherAgent(text: string): boolean {
  if (!/"(?:timestamp|cursor_version)"/.test(text)) return false;
  try {
    const event = JSON.parse(text);
    if (event.cursor_version !== undefined) return true;
    return event.timestamp !== undefined && event.permission_mode === undefined;
  } catch {
    return false;
  }
}

/** What Copilot shows for a hook that exits with an error. */
export function copilotDenial(reason: string): string {
  return JSON.stringify({ permissionDecision: "deny", permissionDecisionReason: reason });
}
