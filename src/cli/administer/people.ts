import { type Command, Option } from "commander";
import { lastAdmin } from "../../actions/directory/manage.ts";
import { resetPasskeys } from "../../actions/directory/passkeys.ts";
import { check } from "../../actions/inputs.ts";
import { loadPolicy } from "../../files/load-policy.ts";
import { quote } from "../../json/quote.ts";
import type { Api, MayWait } from "../../operations/api.ts";
import { DEFAULT_TENANT, operator } from "../../people/actor.ts";
import { personInput } from "../../people/inputs.ts";
import { normalName, type Person } from "../../people/person.ts";
import { locales } from "../../policy/locale.ts";
import { nearest } from "../../policy/read/suggest.ts";
import { LINK_LIFETIME_MS, signInLink } from "../../server/console/link.ts";
import { tenantOption, withAccessOptions, withApi } from "../access.ts";
import type { Define } from "../commands.ts";
import { note, print, printList } from "../output.ts";
import { withStore } from "../store.ts";
import { commaList } from "../values.ts";
import { mindingQuorums } from "./quorum.ts";
import { approverRoles } from "./roles.ts";
import { noteWaiting, overrideOption } from "./waiting.ts";

/** Where "askfirst serve" listens unless told otherwise. */
const DEFAULT_URL = "http://127.0.0.1:8080";

const administers = { administers: true };

export const people: Define = (group) => {
  withAccessOptions(group.command("add"))
    .description("add a person")
    .argument("<email>")
    .requiredOption("--roles <list>", "the policy's approver roles, admin or auditor", commaList)
    .addOption(new Option("--locale <code>", "their language").choices(locales))
    .option("--time-zone <name>", "their time zone, such as America/Sao_Paulo")
    .addOption(overrideOption())
    .action(async (email, { roles, locale, timeZone }, command) => {
      const input = check(personInput, { email, roles, locale, timeZone });
      const access = { ...administers, create: true };
      const person = await withApi(command, (api) => api.addPerson(input), access);
      noteRoles(person);
      await warnOfMisspeltRoles({ ...person, roles }, command.optsWithGlobals().policy);
    });

  withAccessOptions(group.command("roles"))
    .description("replace a person's roles")
    .argument("<email>")
    .requiredOption("--roles <list>", "all the roles that they are to have", commaList)
    .addOption(overrideOption())
    .action(async (email, { roles }, command) => {
      const person = await changePeople(command, (api) => api.changePerson(email, { roles }));
      noteRoles(person);
      await warnOfMisspeltRoles({ ...person, roles }, command.optsWithGlobals().policy);
    });

  withAccessOptions(group.command("list"))
    .description("list the people and their roles")
    .option("--json", "print JSON")
    .action(async ({ json }, command) => {
      const all = await withApi(command, (api) => api.people(), administers);
      printList(all, json, "There are no people.", (person) => ({
        email: person.email,
        roles: person.roles.join(","),
        status: person.away ? "away" : "present",
      }));
    });

  withAccessOptions(group.command("remove"))
    .description("remove a person, with their tokens")
    .argument("<email>")
    .option("--last-admin", "even if they are the only admin; needs the store itself")
    .action(async (email, options, command) => {
      await changePeople(command, async (api) => {
        const [admin, another] = (await api.people()).filter(({ roles }) =>
          roles.includes("admin"),
        );
        if (admin?.email === normalName(email) && !another && !options.lastAdmin) {
          throw lastAdmin(admin);
        }
        await api.removePerson(email);
      });
      note(`Removed ${quote(email)}.`);
    });

  group
    .command("token")
    .description("issue a personal token and print it; needs the store itself")
    .argument("<email>")
    .addOption(tenantOption())
    .action(async (email, { tenant = DEFAULT_TENANT }, command) => {
      const by = operator(tenant, "cli");
      print(await withStore(command, (core) => core.issue(by, email, "token")));
    });

  group
    .command("link")
    .description(
      "issue a one-time sign-in link to the console and print it; needs the store itself",
    )
    .argument("<email>")
    .addOption(tenantOption())
    .action((email, { tenant = DEFAULT_TENANT }, command) =>
      withStore(command, async (core) => {
        const secret = await core.issue(operator(tenant, "cli"), email, "link", LINK_LIFETIME_MS);
        const url = core.publicUrl ?? core.announcedUrl;
        print(signInLink(url ?? DEFAULT_URL, secret));
        if (!url) note(`If the server is not at ${DEFAULT_URL}, set ASKFIRST_PUBLIC_URL.`);
      }),
    );

  group
    .command("reset-passkeys")
    .description(
      "remove a person's passkeys, so that they can enrol afresh; needs the store itself",
    )
    .argument("<email>")
    .addOption(tenantOption())
    .action(async (email, { tenant = DEFAULT_TENANT }, command) => {
      const reset = { actor: operator(tenant, "cli"), name: "reset-passkeys" };
      await withStore(command, (core) =>
        core.write({ ...reset, run: (context) => resetPasskeys(context, email) }),
      );
      note(`${quote(email)} has no passkey now. Whoever next signs in as them can enrol one.`);
    });

  withAccessOptions(group.command("revoke"))
    .description("end every token and sign-in of a person")
    .argument("<email>")
    .action(async (email, _options, command) => {
      await withApi(command, (api) => api.revokeTokens(email), administers);
      note(`Revoked every token of ${quote(email)}.`);
    });

  withAccessOptions(group.command("away"))
    .description("stop a person's notifications; they may still decide")
    .argument("[email]", "the token's holder if left out")
    .option("--back", "end the absence")
    .action(async (email: string | undefined, { back }, command) => {
      const away = !back;
      const person = await (email === undefined
        ? withApi(command, (api) => api.setPreferences({ away }), { personal: true })
        : changePeople(command, (api) => api.changePerson(email, { away })));
      note(`${person.email} is ${away ? "away" : "back"}.`);
    });
};

function noteRoles({ email, roles, pending }: Person & MayWait): void {
  if (!pending || roles.length > 0) note(`${email} has the roles: ${roles.join(", ") || "none"}.`);
  if (pending) noteWaiting(pending);
}

/** Any role is legal, so a slip would otherwise show only as asks that nobody can decide. */
async function warnOfMisspeltRoles({ roles, tenant }: Person, policyFile: string): Promise<void> {
  const policy = await loadPolicy(policyFile).catch(() => undefined);
  const known = ["admin", "auditor", ...(policy ? approverRoles(policy, tenant) : [])];
  for (const role of roles.filter((each) => !known.includes(each))) {
    const meant = nearest(role, known);
    if (meant) note(`warning: Nothing is routed to ${quote(role)}. Did you mean ${quote(meant)}?`);
  }
}

function changePeople<Result>(command: Command, change: (api: Api) => Promise<Result>) {
  const { policy } = command.optsWithGlobals();
  return withApi(command, (api) => mindingQuorums(api, policy, () => change(api)), administers);
}
