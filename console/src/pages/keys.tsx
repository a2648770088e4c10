import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import type { KeyView, MayWait } from "../../../src/operations/api.ts";
import { type KeyRole, keyRoles } from "../../../src/people/actor.ts";
import { Waiting } from "../administration/waiting.tsx";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, usePages } from "../app/server.ts";
import { Button, Checkbox, Field } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Empty, Loaded, More, Page } from "../ui/page.tsx";
import { SecretDialog } from "../ui/secret.tsx";
import { Text } from "../ui/text.tsx";

type Created = KeyView & MayWait & { key: string };

export function Keys() {
  const w = useWords("access");
  const { keyWaits } = useWords("administration");
  const format = useFormat();
  const { isAdmin } = useMe();
  const [creating, setCreating] = useState(false);
  const [created, setCreated] = useState<Created>();
  const [revoking, setRevoking] = useState<KeyView>();
  const { query, items } = usePages("keys", {});
  return (
    <Page
      title={useWords("common").pages.keys}
      lead={w.keysLead}
      tools={
        isAdmin && (
          <Button look="primary" icon={Plus} onPress={() => setCreating(true)}>
            {w.createKey}
          </Button>
        )
      }
    >
      <Waiting kind="key" />
      <Loaded query={query}>
        {() =>
          items.length === 0 ? (
            <Empty icon={KeyRound} title={w.noKeys} />
          ) : (
            <ul className="card rows">
              {items.map((key) => (
                <li key={key.id} className="row">
                  <span className="glyph">
                    <KeyRound />
                  </span>
                  <div className="about">
                    <strong>
                      <Text>{key.name}</Text>
                    </strong>
                    <p className="meta">
                      {key.roles.map((role) => (
                        <Badge key={role}>{role}</Badge>
                      ))}
                      {key.tools && <code>{key.tools.join(", ")}</code>}
                      {format.time(key.createdAt)}
                      <code>{key.id}</code>
                    </p>
                  </div>
                  <div className="end">
                    {key.revokedAt ? (
                      <Badge tone="bad">{w.revoked}</Badge>
                    ) : (
                      isAdmin && (
                        <Button look="quiet" onPress={() => setRevoking(key)}>
                          {w.revoke}
                        </Button>
                      )
                    )}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More query={query} />
      {creating && <KeyDialog onCreated={setCreated} onClose={() => setCreating(false)} />}
      {created && !creating && (
        <SecretDialog
          title={w.newKey}
          hint={`${w.keyHint} ${created.pending ? keyWaits : w.listedAs(created.id)}`}
          secret={created.key}
          onClose={() => setCreated(undefined)}
        />
      )}
      {revoking && (
        <FormDialog
          danger
          title={w.revokeKey}
          submit={w.revoke}
          onClose={() => setRevoking(undefined)}
          send={() => call("revokeKey", revoking.id)}
        >
          <p className="restated">
            <Text>{revoking.name}</Text>
          </p>
          <p className="meta">
            {`${revoking.roles.join(", ")} · ${format.time(revoking.createdAt)}`}
            <code>{revoking.id}</code>
          </p>
          <p className="muted">{w.revokeHint}</p>
        </FormDialog>
      )}
    </Page>
  );
}

function KeyDialog({ onCreated, onClose }: { onCreated(key: Created): void; onClose(): void }) {
  const w = useWords("access");
  const [name, setName] = useState("");
  const [roles, setRoles] = useState<readonly KeyRole[]>(["agent"]);
  const [tools, setTools] = useState("");
  const executes = roles.includes("executor");
  async function send() {
    const named = executes ? tools.split(/[\s,]+/).filter(Boolean) : [];
    const body = { name, roles, tools: named.length > 0 ? named : undefined };
    onCreated(await call("createKey", body));
  }
  return (
    <FormDialog
      title={w.createKey}
      submit={w.create}
      ready={roles.length > 0 && name.trim() !== ""}
      {...{ send, onClose }}
    >
      <Field
        autoFocus
        label={w.name}
        hint={w.nameHint}
        maxLength={100}
        value={name}
        onChange={setName}
      />
      <fieldset>
        <legend>{w.roles}</legend>
        {keyRoles.map((role) => (
          <Checkbox
            key={role}
            label={role}
            hint={w.roleHints[role]}
            checked={roles.includes(role)}
            onChange={(on) =>
              setRoles(on ? [...roles, role] : roles.filter((each) => each !== role))
            }
          />
        ))}
      </fieldset>
      {executes && <Field label={w.tools} hint={w.toolsHint} value={tools} onChange={setTools} />}
    </FormDialog>
  );
}
