/** A first policy for coding agents. Its paths start at the policy file's folder. */
export const codingPolicy = String.raw`# What a coding agent may do here. After a change, run: askfirst policy apply
#
# "allow" means only that the gate has no objection: the agent's own permissions still apply.
# This catches mistakes and is no sandbox: an allowed "npm test" runs code that the agent wrote.
version: 1

classes:
  # localPrompt lets you answer at Claude Code's own prompt. Without it, every ask waits for a
  # signed-in person. reportWithin leaves time for that prompt, and for a long command.
  production: &you
    approvers: developer
    localPrompt: true
    timeout: 1h
    reportWithin: 1h
    holdFor: 15m
    # An approval may also cover the same command again, or more files of its kind in one folder.
    standing: { until: 8h, calls: 100 }
  destructive: *you
  write-internal: *you
  write-external: *you
  read: *you
  draft: *you

# A tool or an argument that is not listed below asks. An MCP tool is named mcp__SERVER__TOOL.
unlisted: { class: production }

# Any call that reaches .env, a private key or a credential file asks. To add to that list, or to
# take a file off it: secretFiles: ["*.tfvars", "!.env.test"]

budgets:
  edits: { calls: 2000, per: agent, window: 1h }
  commands: { calls: 2000, per: agent, window: 1h }
  pages: { calls: 200, per: agent, window: 1h }
  chores: { calls: 200, per: agent, window: 1h }

# The names are Claude Code's. The hook translates the tools of the other agents into them.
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
    rules:
      - name: everyday
        if:
          # Every command in the line must be on this list. Add your own, such as: - just test *
          args.command:
            commands:
              - $look # ls, cat, grep, find, sed and the like
              - $edit # mkdir, touch, tee
              - $git-read # status, diff, log, show, blame
              - $git-commit # add, commit, a new branch, fetch
              - $develop # test, lint, format, type-check, build
          writes: { under: [.] }
        then: allow
        budgets: [commands]
      - name: steering-files
        if: { writes: { matches: &steering '(?i).*/(\.git|\.(claude|codex|gemini|cursor|copilot|opencode|agents|github)/(hooks|agents?|commands?|skills|plugins?|extensions|policies)|\.(codex|gemini|cursor|copilot)/[^/]+\.(json|toml)|\.claude/settings(\.local)?\.json|\.(codex/rules|opencode/(tools?|package\.json)|github/copilot|(github|vscode)/mcp\.json)|opencode\.jsonc?|\.github/workflows|\.husky|\.mcp\.json|node_modules)(/.*)?' } }
        then: ask
        reason: This may change a file that decides what runs later.
      - name: outside-the-sandbox
        if: { args.dangerouslyDisableSandbox: { equals: true } }
        then: ask

  Edit:
    class: destructive
    summary: Edit {file_path}
    args: { file_path: path, old_string: string, new_string: string, replace_all: *flag }
    target: file_path
    rules: &files
      - &in-the-project
        name: in-the-project
        if: { target: { under: [., ~/.claude/plans] } }
        then: allow
        budgets: [edits]
      - name: memory
        if: { target: { under: [~/.claude/projects], matches: '.*/projects/[^/]+/memory/.+\.md' } }
        then: allow
        budgets: [edits]
      - &steering-files
        name: steering-files
        if: { target: { matches: *steering } }
        then: ask
        reason: This may change a file that decides what runs later.
      - &git-files
        name: git-files
        if: { target: { matches: '.*/\.git(/.*)?' } }
        then: block
        reason: Git's own files are changed with git.
      - name: gemini-plans
        if: { target: { under: [~/.gemini/tmp], matches: '.*/plans/[^/]+\.md' } }
        then: allow
        budgets: [edits]
  MultiEdit:
    class: destructive
    summary: Edit {file_path}
    args: { file_path: path, "edits[]": object }
    target: file_path
    rules: *files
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
  # The hook reads a patch for the files that it adds, changes, moves and deletes.
  Patch:
    class: destructive
    summary: Patch {target}
    args: { patch: string, "files[]": path, "deletes[]": &optional-path { type: path, optional: true } }
    target: files[]
    rules:
      - *in-the-project
      - *steering-files
      - *git-files
      - name: deletes
        if: { "args.deletes[]": { matches: '.+' } }
        then: ask
        reason: This deletes a file.
  Delete:
    class: destructive
    summary: Delete {file_path}
    args: { file_path: path }
    target: file_path
    rules: [*git-files]

  Read:
    class: read
    summary: Read {file_path}
    args: { file_path: path, offset: *number, limit: *number, pages: *text, allow_large: *flag }
  NotebookRead:
    class: read
    args: { notebook_path: path, cell_id: *text }
  Glob:
    class: read
    args: { pattern: string, path: *optional-path, "paths[]": *optional-path }
  LS:
    class: read
    args: { path: path, ignore: { type: list, optional: true } }
  Grep:
    class: read
    args: {
      pattern: string, path: *optional-path, "paths[]": *optional-path,
      glob: *text, include: *text, type: *text,
      output_mode: *text, multiline: *flag, head_limit: *number, offset: *number,
      context: *number, -A: *number, -B: *number, -C: *number, -i: *flag, -n: *flag, -o: *flag,
    }

  # An address can carry data out, so only documentation sites pass. Add the ones that you use.
  WebFetch:
    class: write-external
    summary: Fetch {url}
    args: { url: url, prompt: string, offset: *number }
    rules:
      - name: documentation
        if: { args.url: { domains: [developer.mozilla.org, nodejs.org, docs.python.org, docs.rs, pkg.go.dev, docs.github.com] } }
        then: allow
        budgets: [pages]
  WebSearch: &harmless { class: read }

  # These plan, delegate or talk to you. Each call that a subagent makes meets the gate too.
  Agent: *harmless
  AskUserQuestion: *harmless
  BashOutput: *harmless
  CronList: *harmless
  EnterPlanMode: *harmless
  ExitPlanMode: *harmless
  exit_plan_mode: *harmless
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
  TodoRead: *harmless
  TodoWrite: *harmless
  ToolSearch: *harmless

  CronDelete: &chore { class: write-internal, budgets: [chores] }
  EnterWorktree: *chore
  KillBash: *chore
  KillShell: *chore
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
