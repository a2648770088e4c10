/** A first policy for Claude Code. Its paths start at the policy file's folder. */
export const codingPolicy = String.raw`# What a coding agent may do here. After a change, run: askfirst policy apply
#
# "allow" means only that the gate has no objection: Claude Code's own permissions still apply.
# A tool that is not listed is blocked, so add each MCP tool by its name: mcp__SERVER__TOOL.
# This catches mistakes and is no sandbox: an allowed "npm test" runs code that the agent wrote.
version: 1

classes:
  # reportWithin leaves time for Claude Code's own prompt, and for a long command.
  production: &you { approvers: developer, timeout: 1h, reportWithin: 1h, holdFor: 15m }
  destructive: *you
  write-internal: *you
  write-external: *you
  read: *you
  draft: *you

budgets:
  edits: { calls: 2000, per: agent, window: 1h }
  commands: { calls: 2000, per: agent, window: 1h }
  pages: { calls: 200, per: agent, window: 1h }
  chores: { calls: 200, per: agent, window: 1h }

tools:
  Bash:
    class: production
    summary: Run {command}
    args:
      command: shell
      timeout: &number { type: number, optional: true }
      run_in_background: &flag { type: boolean, optional: true }
      dangerouslyDisableSandbox: *flag
      allowed_domains: { type: list, optional: true }
    facts:
      # The hook splits a line at &&, ||, | and ; so that each command in it is checked.
      commands[]: { type: shell, optional: true }
    rules:
      - if:
          facts.commands[]:
            commands: &everyday [
              cd *, pwd, ls *, cat *, head *, tail *, wc *, grep *, rg *, find *, diff *, cut *,
              stat *, which *, echo *, sort, uniq, mkdir *, "true",
              git status *, git diff *, git log *, git show *, git blame *, git ls-files *,
              git rev-parse *, git branch, git branch --show-current, git switch -c *,
              git checkout -b *, git add *, git commit -m *, git fetch,
              npm test *, npm run test *, npm run build *, npm run lint *, npm run typecheck *,
              npm ci, npm ls *, npx tsc *, npx vitest *, pnpm test *, pnpm build *, yarn test *,
              pytest *, python -m pytest *, ruff check *, mypy *, make, make test,
              cargo build *, cargo check *, cargo test *, cargo clippy *, cargo fmt *,
              go build *, go test *, go vet *,
            ]
        then: allow
        budgets: [commands]
      # A key without the attest role gets no credit for facts, but single commands still pass.
      - if: { args.command: { commands: *everyday } }
        then: allow
        budgets: [commands]
      - if: { args.command: { matches: '.*\s["'']?--?(exec|execdir|ok|okdir|delete|fls|fprint\w*|pre|output|amend|no-verify)([\s="''].*)?' } }
        then: ask
        reason: This option writes, deletes, rewrites history or starts another program.
      - if: { args.command: { matches: '(.*[\s/"''=])?\.(env|ssh|aws|netrc|npmrc)\b.*' } }
        then: ask
        reason: This may read a secret.
      - if: { args.dangerouslyDisableSandbox: { equals: true } }
        then: ask
      - if: { args.command: { matches: '.*\.askfirst\b.*' } }
        then: block
        reason: The gate's own files are not the agent's to touch.

  Edit:
    class: destructive
    summary: Edit {file_path}
    args: { file_path: path, old_string: string, new_string: string, replace_all: *flag }
    target: file_path
    rules: &files
      - if: { target: { under: [., ~/.claude/plans] } }
        then: allow
        budgets: [edits]
      - if: { target: { matches: '.*/(\.claude/(hooks|agents|commands|skills)|\.github/workflows|\.husky|\.mcp\.json|\.env|node_modules)([/.].*)?' } }
        then: ask
        reason: This file holds secrets, or decides what runs later.
      - if: { target: { matches: '.*/\.git(/.*)?' } }
        then: block
        reason: Git's own files are changed with git.
  Write:
    class: destructive
    summary: Write {file_path}
    args: { file_path: path, content: string }
    target: file_path
    rules: *files
  NotebookEdit:
    class: destructive
    summary: Edit {notebook_path}
    args:
      notebook_path: path
      new_source: string
      cell_id: &text { type: string, optional: true }
      cell_type: *text
      edit_mode: *text
    target: notebook_path
    rules: *files

  Read:
    class: read
    summary: Read {file_path}
    args: { file_path: path, offset: *number, limit: *number, pages: *text, allow_large: *flag }
    rules:
      - if: { args.file_path: { matches: &secrets '.*/\.(env(\.(local|production))?|netrc|npmrc|(ssh|aws)(/.*)?)' } }
        then: ask
        reason: This may read a secret.
  Glob:
    class: read
    args: { pattern: string, path: &folder { type: path, optional: true } }
  Grep:
    class: read
    args: {
      pattern: string, path: *folder, glob: *text, type: *text, output_mode: *text,
      multiline: *flag, head_limit: *number, offset: *number, context: *number,
      -A: *number, -B: *number, -C: *number, -i: *flag, -n: *flag, -o: *flag,
    }
    rules:
      - if: { args.path: { matches: *secrets } }
        then: ask
        reason: This may read a secret.

  # An address can carry data out, so only documentation sites pass. Add the ones that you use.
  WebFetch:
    class: write-external
    summary: Fetch {url}
    args: { url: url, prompt: string, offset: *number }
    rules:
      - if: { args.url: { domains: [developer.mozilla.org, nodejs.org, docs.python.org, docs.rs, pkg.go.dev, docs.github.com] } }
        then: allow
        budgets: [pages]
  WebSearch: &harmless { class: read }

  # These plan, delegate or talk to you. Each call that a subagent makes meets the gate too.
  Agent: *harmless
  AskUserQuestion: *harmless
  CronList: *harmless
  EnterPlanMode: *harmless
  ExitPlanMode: *harmless
  ListAgents: *harmless
  ListMcpResourcesTool: *harmless
  LSP: *harmless
  ReadMcpResourceTool: *harmless
  ReportFindings: *harmless
  Skill: *harmless
  StructuredOutput: *harmless
  Task: *harmless
  TaskCreate: *harmless
  TaskGet: *harmless
  TaskList: *harmless
  TaskOutput: *harmless
  TaskUpdate: *harmless
  TodoWrite: *harmless
  ToolSearch: *harmless

  CronDelete: &chore { class: write-internal, budgets: [chores] }
  EnterWorktree: *chore
  ScheduleWakeup: *chore
  SendMessage: *chore
  TaskStop: *chore

  # These run commands or scripts of their own, or can discard work, so they always ask.
  CronCreate: &asks { class: production }
  ExitWorktree: *asks
  Monitor: *asks
  PowerShell: *asks
  Workflow: *asks
`;
