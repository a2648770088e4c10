import type { LifecycleReason } from "../../actions/reason.ts";
import type { CommandHint, FileProblem, Risk } from "../../policy/decision.ts";

export const reasons = {
  given: "Reason given",
  rejected: "A reviewer rejected it.",
  changes_requested: "A reviewer asked for changes.",
  held: "A reviewer has already rejected this kind of action on this target.",
  replaced_by_edit: "A reviewer changed this call, and the changed version replaces it.",
  hold_needs_approval:
    "A recent call like this one was refused, changed or left in doubt, so a person must approve it.",
  edited: "A reviewer changed the arguments, so a person must approve the new version.",
  local_prompt:
    "The answer is left to the agent's own prompt, where the gate verifies nobody and counts no vote.",
  administration: "It loosens the gate itself, so someone other than its author must approve it.",
  change_applied: "It was approved, and the gate has applied it.",
  change_outdated: "What it was compared with has since changed, so it must be requested again.",
  author_gone: "Its author has since lost the right to ask for it.",
  paths_changed: "A path now leads somewhere else, so it must be approved again.",
  votes_lapsed: "Someone who approved it can no longer do so, and it needs another approval.",
  no_approvers: "It would need a person's approval, and the policy names no approvers.",
  frozen: "A person has frozen this run, agent or tenant.",
  stopped: "A person stopped it, or its run.",
  effect_reported:
    "A person recorded that it had no effect, but its executor then reported that it succeeded. Its budget is charged again. A person must check that it was not done twice.",
  no_effect_reported:
    "A person recorded that it took effect, but its executor then reported that it had none. Its budget stays spent. A person must check again.",
  not_decided: "Nobody decided in time, which counts as a no.",
  not_claimed: "It was cleared to run, but nothing ran it in time.",
  not_reported: "It started, and its end was never reported.",
  reported_unknown: "It started, and ended with an error that leaves its effect unknown.",
  restored:
    "The store was restored from a backup in which this was unfinished, so it may have run already.",
  cancelled: "It was cancelled.",
  handled: "A person did it by hand.",
  resolved: "A person checked what happened and recorded the outcome.",
} satisfies Record<Exclude<LifecycleReason["code"], "standing" | "observed"> | "given", string>;

export const policyReasons = {
  verdicts: {
    allow: "allows this call",
    ask: "needs a person's approval",
    block: "blocks this call",
  },
  undeclared: (tool: string) => `The policy does not declare the tool "${tool}".`,
  unseenTool: (tool: string, pattern: string) =>
    `The tool "${tool}" fits "${pattern}" but was not seen when the policy was applied, so it needs a person's approval. To look at it, run "askfirst policy review".`,
  changedTool: (tool: string, pattern: string) =>
    `The description or schema of "${tool}" has changed since "${pattern}" was applied to it, so it needs a person's approval. To see the change, run "askfirst policy review".`,
  unlistedTool: (tool: string) =>
    `The policy does not list the tool "${tool}", so it needs a person's approval. To decide it by rule, add it under "tools" with a class, and run "askfirst policy apply".`,
  unlistedArgument: (name: string, tool: string) =>
    `The policy does not list the argument "${name}", so this call needs a person's approval. To decide it by rule, add it to the "args" of ${tool}, and run "askfirst policy apply".`,
  resource: (tool: string, read: string) =>
    `The policy limits the tool "${tool}", and this resource may hold the same data, so it needs a person's approval. To decide it by rule, add "${read}" under "tools" with an allow rule on args.uri.`,
  argument: (name: string) => `The argument "${name}"`,
  fact: (name: string) => `The fact "${name}"`,
  allArguments: "The set of arguments",
  problems: {
    missing: "is missing",
    unknown: "is not one that this tool takes",
    wrong_type: "must be",
    not_listed: "must be one of",
    schema: "does not fit the tool's schema:",
    not_a_number: "must be a number",
    negative: "must not be negative",
    fraction: "has a fraction of the currency's smallest unit",
    too_large: "is too large an amount",
    too_long: "is too long; the limit in characters is",
    too_many_marks: "has too many combining marks in a row; the limit is",
    too_slow: "took too long to check against the tool's schema; send shorter or fewer values",
    currency: "must be a currency code, such as USD",
    path: "is not a path that can be resolved",
  },
  invalid: "is not valid",
  types: {
    string: "a string",
    number: "a number",
    integer: "a whole number",
    boolean: "true or false",
    null: "null",
    object: "an object",
    array: "a list",
    list: "a list of strings, numbers or booleans",
    email: "an email address or a list of them",
  },
  or: " or ",
  protectedPath: "reaches the gate's own policy, data or settings.",
  error: (detail: string) => `The policy could not decide this call (${detail}).`,
  toolDecision: {
    ask: "Every call to this tool needs a person's approval.",
    block: "The policy blocks every call to this tool.",
  },
  rule: (id: string) => `Rule ${id}`,
  noRule: (name: string) =>
    `No rule lets this ${name} call run alone, so it needs a person's approval.`,
  score: (name: string, { irreversibility, blastRadius, cost }: Risk) =>
    `The risk of this ${name} tool (irreversibility ${irreversibility}, blast radius ${blastRadius}, cost ${cost})`,
  unverified: "is required but not verified, so this call needs a person's approval.",
  allowance: (name: string) =>
    `The allowance "${name}" has no room for this call, so it needs a person's approval.`,
  cap: (name: string) => `This call would exceed the cap "${name}".`,
  uncapped: (currency: string) => `No cap of this tool covers amounts in ${currency}.`,
};

export const commandReasons = {
  so: (cause: string) => `${cause}, so it needs a person's approval.`,
  program: (name: string) => `The policy's list of commands does not have "${name}"`,
  flag: (name: string) => `The flag ${name} is not known to be ordinary for this command`,
  commands: {
    program: "The policy's list of commands does not have one that this line runs",
    word: "This line gives a listed command something that is not known to be ordinary for it",
    writes: "This line writes a file, which the policy's list of commands does not cover",
    elsewhere: "This line works or writes outside what the policy allows",
    syntax: "This line cannot be read as Bash with certainty",
    too_long: "This line is too long to judge",
    expansion: "This line uses a variable or a command's output, which is known only once it runs",
    construct: "This line has a loop, a function or another form that the gate does not follow",
    variable: "This line sets a variable that could change what runs",
    pattern: "Which files a pattern in this line stands for cannot be told beforehand",
    folder: "The folder that this line moves to cannot be told beforehand",
  } satisfies Record<CommandHint["kind"], string>,
  files: {
    secret: "This call reaches a file that holds secrets",
    searched_secret: "This search would print from a file that holds secrets",
    wide_search: "This search is too wide or too intricate to check for files that hold secrets",
    may_be_own: "A word of this line names the gate's own policy, data or settings",
    unresolved: "A path in this line cannot be resolved",
  } satisfies Record<FileProblem, string>,
};
