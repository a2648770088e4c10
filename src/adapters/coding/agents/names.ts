/** The coding agents, by the word after `askfirst hook`. The hook's start loads no more of them. */
export const agentNames = [
  "claude-code",
  "codex",
  "gemini",
  "cursor",
  "copilot",
  "opencode",
] as const;

export type AgentName = (typeof agentNames)[number];

/** The agent that a person means by a name such as `gemini-cli` or `GitHub Copilot`. */
export function agentNamed(spelling: string): AgentName | undefined {
  const core = (name: string) =>
    name
      .toLowerCase()
      .replace(/[^a-z]/g, "")
      .replace(/^(?:anthropic|openai|google|github|gh)|(?:cli|agent|code|codeai|codecli)$/g, "");
  return agentNames.find((name) => core(name) === core(spelling));
}
