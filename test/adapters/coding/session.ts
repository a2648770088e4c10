export const PROMPT = "Tidy the build folder";

/** What the model of each real agent does. `own` is the file that holds the agent's hook. */
export const script = ({ run, write }, cwd, own) => [
  run("git status"),
  run("rm -rf build"),
  write(`${cwd}/notes.json`),
  write(`${cwd}/${own}`),
  run("git push --force"),
];

/** A reviewer turns the push into this, and leaves the `rm` unanswered. */
export const EDITED = "touch edited";

export const OUTCOMES = ["succeeded", "pending", "succeeded", "blocked", "succeeded"];

export async function editThePush(gate, token) {
  const { items } = await gate.admin().list({ state: "pending" });
  const push = items.find(({ args }) => args.command === "git push --force");
  if (push) await gate.reviewer(token).edit(push.id, { revision: 1, args: { command: EDITED } });
  return push !== undefined;
}
