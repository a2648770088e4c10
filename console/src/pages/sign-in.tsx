import { useQuery } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { Redirect, useLocation } from "wouter";
import { useHistoryState } from "wouter/use-browser-location";
import { safeNext } from "../../../src/server/console/link.ts";
import { InLanguage } from "../app/language.tsx";
import { answer } from "../app/passkey.ts";
import { browserReader, useMe, useWords } from "../app/reader.ts";
import { call, hasCode, useChange, useOnce } from "../app/server.ts";
import { Button } from "../ui/controls.tsx";
import { Brand, Failed, Loading, Notice, Problem, useTitle } from "../ui/page.tsx";

const fragment = (name: string) => new URLSearchParams(location.hash.slice(1)).get(name);

export const nextOfLink = (): string => safeNext(fragment("next"));

/** Pasting a second link into the same tab changes only the fragment. */
function onNewFragment(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

/** The link with which this page signed in. It is still in the address, and is no dead one. */
let spent: string | null = null;

function useLink() {
  const token = useSyncExternalStore(onNewFragment, () => fragment("token"));
  const link = useQuery({
    queryKey: ["link", token],
    queryFn: () => call("lookAtLink", { token }),
    enabled: Boolean(token) && token !== spent,
    staleTime: Infinity,
    gcTime: 0,
  });
  return { token, link };
}

/** A link that is opened during a session. One's own leads straight on, and is not spent. */
export function SignedInAlready() {
  const w = useWords("access");
  const me = useMe();
  const [, navigate] = useLocation();
  const { token, link } = useLink();
  // Loading the page afresh leaves nothing that the other person saw in memory.
  const enter = useChange(async () => {
    await call("signIn", { token });
    location.assign(new URL(`.${nextOfLink()}`, document.baseURI));
  });
  useTitle(w.signIn);
  if (link.isLoading) return <Loading />;
  const isOwn = link.data?.email === me.email && link.data.tenant === me.tenant;
  if (!link.data || isOwn) {
    return <Redirect to={nextOfLink()} replace state={{ deadLink: link.isError }} />;
  }
  const { email, tenant } = link.data;
  const other = tenant === me.tenant ? email : `${email} (${tenant})`;
  return (
    <main className="gatehouse">
      <div className="card stack">
        <Brand />
        <h1>{w.signIn}</h1>
        <Notice tone="warn" role="alert">
          {w.someoneElses(me.email, other)}
        </Notice>
        <LinkProblem error={enter.error} />
        <Button look="primary" isPending={enter.isPending} onPress={() => enter.mutate()}>
          {w.continueAs(other)}
        </Button>
        <Button onPress={() => navigate(nextOfLink(), { replace: true })}>
          {w.stayAs(me.email)}
        </Button>
      </div>
    </main>
  );
}

/** On the page to which such a link led, if it signed nobody in. */
export function UnusedLink() {
  const w = useWords("access");
  const { email } = useMe();
  const state = useHistoryState<{ deadLink?: boolean } | null>();
  return (
    state?.deadLink && (
      <p className="offline" role="status">
        {w.stillSignedIn(email)}
      </p>
    )
  );
}

function LinkProblem({ error }: { error: unknown }) {
  const w = useWords("access");
  if (!hasCode(error, "unauthorized")) return <Problem error={error} />;
  return (
    <Notice tone="warn" role="alert">
      {w.deadLink}
    </Notice>
  );
}

export function SignIn() {
  const { token, link } = useLink();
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
  const methods = useOnce("signInMethods");
  const { oidc, passkeySite } = methods.data ?? {};
  const withPasskey = useWords("passkeys").signIn;
  const byPasskey = useChange(async () =>
    call("signInByPasskey", await answer(await call("signInChallenge"))),
  );
  // Only this press spends the link. A mail scanner that opens the page presses nothing.
  const enter = useChange(async () => {
    await call("signIn", { token });
    spent = token;
  });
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
      <LinkProblem error={byPasskey.error ?? error ?? enter.error} />
      {!error && <Failed query={methods} />}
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
      {!email && oidc === false && (
        <div className="stack tight">
          <p className="muted">{w.needLink}</p>
          <code className="long code">askfirst people link EMAIL</code>
        </div>
      )}
    </div>
  );
}
