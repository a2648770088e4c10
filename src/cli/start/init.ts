import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative, sep } from "node:path";
import { type Command, Option } from "commander";
import { check } from "../../actions/inputs.ts";
import { badInput } from "../../fault.ts";
import { makeDataFolder } from "../../files/data-folder.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { seenFileOf } from "../../files/seen-tools.ts";
import { escapeHidden } from "../../json/quote.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { personInput } from "../../people/inputs.ts";
import { normalName } from "../../people/person.ts";
import type { Policy } from "../../policy/policy.ts";
import { tenantOption } from "../access.ts";
import { approverRoles } from "../administer/roles.ts";
import { noteWaiting } from "../administer/waiting.ts";
import type { Define } from "../commands.ts";
import { note, print } from "../output.ts";
import { noteUnenforced } from "../policy/apply.ts";
import type { Globals } from "../program.ts";
import { ask, onTerminal } from "../questions.ts";
import { withStore } from "../store.ts";
import { addNewTools } from "./init-again.ts";
import { describeDraft, draftFrom } from "./init-draft.ts";
import { restore } from "./mcp/adopt.ts";
import { clientSettings, draftFromServers, readServer } from "./mcp/init.ts";
import { putInFront, readServers } from "./mcp/init-config.ts";
import { recordAsSeen } from "./mcp/tool-lists.ts";
import { withUpstreamOptions } from "./mcp/upstream.ts";
import { turnOnAdministration } from "./second-admin.ts";
import { observing, starterPolicy } from "./starter-policy.ts";

interface InitOptions {
  from?: string;
  mcp?: boolean;
  mcpConfig?: string;
  write?: boolean;
  restore?: boolean;
  observe?: boolean;
  upstream?: string;
  email?: string;
  tenant?: string;
  print?: boolean;
}

export const init: Define = (command) => {
  withUpstreamOptions(command)
    .option(
      "--observe",
      "enforce nothing yet: let every call run, and record what would have happened",
    )
    .option("--mcp", "draft the policy from the tools of that MCP server")
    .addOption(
      new Option(
        "--mcp-config <file>",
        "draft it for every server of this mcpServers file, or add what is new",
      ).conflicts(["mcp", "from"]),
    )
    .addOption(
      new Option(
        "--write",
        "put the gateway in front of them in that file, and keep a backup",
      ).conflicts("print"),
    )
    .addOption(new Option("--restore", "undo --write").conflicts(["write", "print"]))
    .option(
      "--from <file>",
      "draft the policy from a tool list in OpenAI, Anthropic or MCP form, or a module that exports tools",
    )
    .option("--email <address>", "the first person, or a second admin, whose token is printed")
    .addOption(tenantOption())
    .option("--print", "only print the policy; write nothing")
    .action(async (words: string[], options: InitOptions) => {
      const file = command.optsWithGlobals<Globals>().policy;
      if (options.mcp && options.from !== undefined)
        throw badInput("Give --mcp or --from, not both.");
      if (!options.mcp && (words.length > 0 || options.upstream !== undefined)) {
        throw badInput("A server's command or address needs --mcp. A tool list needs --from.");
      }
      const { mcpConfig } = options;
      if (mcpConfig === undefined && (options.write || options.restore)) {
        throw badInput("--write and --restore need --mcp-config FILE.");
      }
      if (mcpConfig !== undefined && options.restore) {
        restore(mcpConfig);
        return note(escapeHidden(`Restored ${mcpConfig}. Its servers now run with no gate.`));
      }
      const kept = existsSync(file);
      const isAgain = kept && !options.print;
      if (isAgain && options.observe) {
        throw badInput(`${file} exists already. Name a new file with --policy, or use --print.`);
      }
      const { from } = options;
      const servers = mcpConfig === undefined ? undefined : await readServers(command, mcpConfig);
      const lists = options.mcp ? [await readServer(command)] : servers?.lists;
      const served = lists && draftFromServers(lists, options.print ? undefined : file);
      const given =
        from === undefined
          ? undefined
          : await draftFrom(from, relative(dirname(file), from).replaceAll(sep, "/"));
      const draft = isAgain ? undefined : (given ?? served);
      for (const warning of draft?.warnings ?? []) note(`warning: ${warning}`);
      const text = options.observe ? observing(draft?.text) : (draft?.text ?? starterPolicy);
      if (options.print) return print(text.trimEnd());

      if (!kept && /\.json$/i.test(file)) {
        throw badInput("The policy is written as YAML with comments. Give --policy a .yaml name.");
      }
      const email = await firstEmail(options.email);
      if (!kept) {
        mkdirSync(dirname(file), { recursive: true });
        served?.saveList();
        // By this a later run tells a new tool from one whose entry was taken out.
        if (given && !existsSync(seenFileOf(file))) recordAsSeen(file, given.listed);
        writeFileSync(file, text, { flag: "wx" });
      }
      const offered = given ? [{ tools: given.listed }] : lists;
      if (kept && offered) await addNewTools(offered, file, from);
      const policy = await loadPolicy(file);
      note(escapeHidden(kept ? `Kept ${file}.` : `Wrote ${file}.`));
      if (draft) note(describeDraft(draft));
      noteUnenforced(policy);
      await setUpStore(command, policy, email, options.tenant ?? DEFAULT_TENANT);
      if (servers) putInFront(command, servers, options.write ?? false);
      else if (served)
        note(`\nThen add this to your MCP client's settings:\n${clientSettings(command)}`);
    });
};

/** Asked before anything is written, so that a slip or Ctrl-C leaves nothing behind. */
async function firstEmail(given: string | undefined): Promise<string | undefined> {
  if (given === undefined && !onTerminal()) return undefined;
  const typed = given ?? (await ask("Your email address, as the first reviewer (Enter to skip): "));
  if (typed === undefined) throw badInput("Stopped. Nothing was written.");
  if (typed === "" && given === undefined) return undefined;
  return check(personInput, { email: typed, roles: [] }).email;
}

/** It activates no new policy: a server may be running on this store, under another policy. */
async function setUpStore(
  command: Command,
  policy: Policy,
  email: string | undefined,
  tenant: string,
) {
  const roles = [...new Set(["admin", ...approverRoles(policy, tenant)])];
  const by = operator(tenant, "cli");
  makeDataFolder(command.optsWithGlobals<Globals>().data);
  const next: [line: string, purpose: string][] = [];
  await withStore(
    command,
    async (core) => {
      const api = core.api(by);
      const people = await api.people();
      const isSecond =
        email !== undefined &&
        people.filter((each) => each.roles.includes("admin")).length === 1 &&
        people.every((each) => each.email !== normalName(email));
      if (people.length > 0 && !isSecond) {
        note('The store has people already, so nobody was added. See "askfirst people".');
        const lacking = roles.filter((role) => !people.some((each) => each.roles.includes(role)));
        if (lacking.length > 0)
          note(escapeHidden(`warning: Nobody has the role ${lacking.join(", ")}.`));
      } else if (email === undefined) {
        next.push(["askfirst init --email YOUR_EMAIL", "add the first reviewer"]);
      } else {
        const person = await api.addPerson({ email, roles });
        if (person.pending) return noteWaiting(person.pending);
        note(escapeHidden(`Added ${person.email} with the roles: ${roles.join(", ")}.`));
        note("This is their token. It is shown once; keep it away from your agents.");
        print(await core.issue(by, person.email, "token"));
        next.push(["export ASKFIRST_TOKEN=…", "to decide; not where an agent runs"]);
        const file = command.optsWithGlobals<Globals>().policy;
        if (isSecond) await turnOnAdministration(core, file, policy);
      }
    },
    { create: true },
  );
  // The proxy and the hook open the store themselves.
  const { mcp, mcpConfig } = command.opts<InitOptions>();
  if (!mcp && mcpConfig === undefined && !policy.tools.has("Bash")) {
    next.push(["askfirst keys create my-agent --roles agent,executor", "make a key"]);
  }
  next.push(["askfirst serve", "start the gate"]);
  if (policy.observe) {
    next.push(["askfirst policy draft --history --out draft.yaml", "once your agent has run"]);
  }
  note(
    ["\nNext:", ...next.map(([line, purpose]) => `  ${line.padEnd(53)}# ${purpose}`)].join("\n"),
  );
}
