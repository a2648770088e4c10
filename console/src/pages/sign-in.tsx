import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { useLocation } from "wouter";
import { safeNext } from "../../../src/server/console/link.ts";
import { InLanguage } from "../app/language.tsx";
import { answer } from "../app/passkey.ts";
import { browserReader, useWords } from "../app/reader.ts";
import { call, hasCode, useChange, useOnce } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { Brand, Loading, Notice, Problem, useTitle } from "../ui/page.tsx";

const fragment = (name: string) => new URLSearchParams(location.hash.slice(1)).get(name);

export const nextOfLink = (): string => safeNext(fragment("next"));

/** Pasting a second link into the same tab changes only the fragment. */
function onNewFragment(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

export function SignIn() {
  const token = useSyncExternalStore(onNewFragment, () => fragment("token"));
  const link = useQuery({
    queryKey: ["link", token],
    queryFn: () => call("lookAtLink", { token }),
    enabled: Boolean(token),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <InLanguage reader={{ ...browserReader, locale: link.data?.locale ?? browserReader.locale }}>
      <main className="gatehouse">
        {link.isLoading ? (
          <Loading />
        ) : (
          <Ways key={token} token={token} email={link.data?.email} error={link.error} />
        )}
      </main>
    </InLanguage>
  );
}

function Ways({
  token,
  email,
  error,
}: {
  token: string | null;
  email: string | undefined;
  error: unknown;
}) {
  const w = useWords("access");
  const [path] = useLocation();
  const { oidc, passkeySite } = useOnce("signInMethods").data ?? {};
  const withPasskey = useWords("passkeys").signIn;
  const byPasskey = useChange(async () =>
    call("signInByPasskey", await answer(await call("signInChallenge"))),
  );
  // Only this press spends the link. A mail scanner that opens the page presses nothing.
  const enter = useChange(() => call("signIn", { token }));
  const fault = byPasskey.error ?? error ?? enter.error;
  const problem = fragment("problem");
  const refusals: Record<string, string | undefined> = w.refusals;
  const next = path === "/sign-in" ? nextOfLink() : safeNext(path);
  useTitle(w.signIn);
  return (
    <div className="card stack">
      <Brand />
      <div>
        <h1>{w.signIn}</h1>
        <p className="muted">{w.tagline}</p>
      </div>
      {hasCode(fault, "unauthorized") ? (
        <Notice tone="warn" role="alert">
          {w.deadLink}
        </Notice>
      ) : (
        <Problem error={fault} />
      )}
      {problem && (
        <Notice tone="bad" role="alert">
          {(Object.hasOwn(refusals, problem) && refusals[problem]) || w.refusals.provider}
        </Notice>
      )}
      {email && (
        <Button look="primary" isPending={enter.isPending} onPress={() => enter.mutate()}>
          {w.continueAs(email)}
        </Button>
      )}
      {!email && passkeySite === location.origin && (
        <Button look="primary" isPending={byPasskey.isPending} onPress={() => byPasskey.mutate()}>
          {withPasskey}
        </Button>
      )}
      {oidc && (
        <a className={email ? "button plain" : "button primary"} href={`oidc/start?next=${next}`}>
          {w.withProvider}
        </a>
      )}
      {email && <p className="muted">{w.worksOnce}</p>}
      {!email && !oidc && (
        <div className="stack tight">
          <p className="muted">{w.needLink}</p>
          <code className="long code">askfirst people link EMAIL</code>
        </div>
      )}
    </div>
  );
}
