import { Plus } from "lucide-react";
import { useState } from "react";
import type { Person } from "../../../src/people/person.ts";
import { Waiting } from "../administration/waiting.tsx";
import { useMe, useWords } from "../app/reader.ts";
import { call, useChange, useLive, useOnce, usePages } from "../app/server.ts";
import { Button, Checkbox, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Failed, Loaded, More, Page, Problem } from "../ui/page.tsx";
import { SecretDialog } from "../ui/secret.tsx";
import { Text } from "../ui/text.tsx";

export function People() {
  const w = useWords("access");
  const me = useMe();
  const [editing, setEditing] = useState<Person | "new">();
  const [removing, setRemoving] = useState<Person>();
  const methods = useOnce("signInMethods");
  const isGuarded = useOnce("policy").data?.administration !== undefined;
  const people = usePages("people", {});
  const link = useChange((email: string) => call("invite", email));
  return (
    <Page
      title={useWords("common").pages.people}
      lead={w.peopleLead}
      tools={
        me.isAdmin && (
          <Button look="primary" icon={Plus} onPress={() => setEditing("new")}>
            {w.addPerson}
          </Button>
        )
      }
    >
      <Waiting kind="person" />
      <Problem error={link.error} />
      {!people.query.error && <Failed query={methods} />}
      <Loaded query={people.query}>
        {() => (
          <ul className="card rows">
            {people.items.map((person) => (
              <li key={person.id} className="row">
                <span className="avatar" aria-hidden>
                  {[...person.email][0]}
                </span>
                <div className="about">
                  <strong>
                    <Text>{person.email}</Text>
                  </strong>
                  <p className="meta">
                    {person.roles.map((role) => (
                      <Badge key={role}>{role}</Badge>
                    ))}
                    {person.roles.length === 0 && w.noRoles}
                    {person.away && <Badge tone="warn">{w.away}</Badge>}
                  </p>
                </div>
                {me.isAdmin && (
                  <div className="end">
                    {methods.data?.oidc === false && (!isGuarded || person.email === me.email) && (
                      <Button look="quiet" onPress={() => link.mutate(person.email)}>
                        {w.signInLink}
                      </Button>
                    )}
                    <Button look="quiet" onPress={() => setEditing(person)}>
                      {w.roles}
                    </Button>
                    <Button
                      look="quiet"
                      isDisabled={person.email === me.email}
                      onPress={() => setRemoving(person)}
                    >
                      {w.remove}
                    </Button>
                  </div>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More query={people.query} />
      {editing && (
        <PersonDialog
          person={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
      {removing && (
        <FormDialog
          danger
          title={w.removePerson}
          submit={w.remove}
          onClose={() => setRemoving(undefined)}
          send={() => call("removePerson", removing.email)}
        >
          <p className="restated">
            <Text>{removing.email}</Text>
          </p>
          <p className="muted">{w.removeHint}</p>
        </FormDialog>
      )}
      {link.data && (
        <SecretDialog
          title={w.signInLink}
          hint={w.linkHint(link.variables)}
          secret={link.data.link}
          onClose={link.reset}
        />
      )}
    </Page>
  );
}

function PersonDialog({ person, onClose }: { person: Person | undefined; onClose(): void }) {
  const w = useWords("access");
  const [email, setEmail] = useState(person?.email ?? "");
  const [roles, setRoles] = useState(person?.roles ?? []);
  const policy = useLive("policy");
  const routed = policy.data?.roles ?? [];
  const offered = [...new Set([...routed, ...(person?.roles ?? []), "admin", "auditor"])];
  const hint = (role: string) =>
    role === "admin" || role === "auditor" ? w.roleHints[role] : undefined;
  return (
    <FormDialog
      title={person ? w.roles : w.addPerson}
      submit={person ? w.save : w.add}
      onClose={onClose}
      send={() =>
        person
          ? call("changePerson", email, {
              roles,
              ifRoles: person.roles,
            })
          : call("addPerson", { email, roles })
      }
    >
      {person ? (
        <p className="restated">
          <Text>{email}</Text>
        </p>
      ) : (
        <Field
          autoFocus
          isRequired
          type="email"
          label={w.email}
          value={email}
          onChange={setEmail}
        />
      )}
      <Failed query={policy} />
      <fieldset>
        <legend>{w.roles}</legend>
        {offered.map((role) => (
          <Checkbox
            key={role}
            label={role}
            hint={hint(role)}
            checked={roles.includes(role)}
            onChange={(on) =>
              setRoles(on ? [...roles, role] : roles.filter((each) => each !== role))
            }
          />
        ))}
      </fieldset>
    </FormDialog>
  );
}
