import { KeyRound } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { enrol } from "../app/passkey.ts";
import { useFormat, useMe, useWords } from "../app/reader.ts";
import { call, useChange, useLive } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Card, Loaded, Notice, Problem } from "../ui/page.tsx";

export function Passkeys() {
  const w = useWords("passkeys");
  const { email } = useMe();
  const format = useFormat();
  const own = useLive("passkeys");
  const add = useChange(() => enrol(email, own.data?.next === "proof"));
  const [removing, setRemoving] = useState<string>();
  return (
    <Card title={w.title} lead={w.lead} look="narrow">
      <Loaded query={own}>
        {({ items, next, site }) => (
          <div className="stack">
            {items.map(({ id, createdAt }) => (
              <div key={id} className="heading">
                <span>
                  <code>{id.slice(0, 6)}</code> {w.added(format.time(createdAt))}
                </span>
                <Button look="wary" onPress={() => setRemoving(id)}>
                  {w.remove}
                </Button>
              </div>
            ))}
            {next === "proof" && <p className="muted">{items.length > 0 ? w.proof : w.lost}</p>}
            {next === "approval" && <p className="muted">{w.approval}</p>}
            {add.data?.waits && (
              <Notice tone="info" role="status">
                <Link href={`/actions/${add.data.waits}`}>{w.asked}</Link>
              </Notice>
            )}
            {site !== location.origin ? (
              <Notice tone="info">{site ? w.elsewhere(site) : w.noSite}</Notice>
            ) : (
              <Button
                icon={KeyRound}
                isDisabled={next === "proof" && items.length === 0}
                isPending={add.isPending}
                onPress={() => add.mutate()}
              >
                {w.add}
              </Button>
            )}
            <Problem error={add.error} />
          </div>
        )}
      </Loaded>
      {removing && (
        <FormDialog
          danger
          title={w.removeTitle}
          submit={w.remove}
          onClose={() => setRemoving(undefined)}
          send={() => call("removePasskey", { id: removing })}
        >
          <p>{own.data?.items.length === 1 ? w.removeLast : w.removeHint}</p>
        </FormDialog>
      )}
    </Card>
  );
}
