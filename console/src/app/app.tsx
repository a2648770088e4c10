import { useEffect, useMemo, useState } from "react";
import { useLocation } from "wouter";
import { SignedInAlready, SignIn } from "../pages/sign-in.tsx";
import { Failed, Loading } from "../ui/page.tsx";
import { InLanguage } from "./language.tsx";
import { browserReader, MeContext } from "./reader.ts";
import { call, hasCode, refresh, useLive } from "./server.ts";
import { Shell } from "./shell.tsx";

export function App() {
  const [path] = useLocation();
  const query = useLive("me");
  const { data, error, dataUpdatedAt } = query;
  const me = useMemo(
    () => data && { ...data, skew: data.now - dataUpdatedAt },
    [data, dataUpdatedAt],
  );
  const signedOut = useSignedOut(error, dataUpdatedAt);

  const [suggested, setSuggested] = useState(false);
  const unchosen = me?.unchosen.join(" ");
  useEffect(() => {
    if (!unchosen) return;
    const own = Object.entries(browserReader).filter(([name]) => unchosen.includes(name));
    // If this is refused, the gate's default holds.
    call("setPreferences", Object.fromEntries(own))
      .then(refresh)
      .catch(() => {})
      .then(() => setSuggested(true));
  }, [unchosen]);

  if (signedOut) return <SignIn />;
  if (!me || (unchosen && !suggested))
    return <main className="gatehouse">{error ? <Failed query={query} /> : <Loading />}</main>;
  return (
    <MeContext value={me}>
      <InLanguage reader={me}>{path === "/sign-in" ? <SignedInAlready /> : <Shell />}</InLanguage>
    </MeContext>
  );
}

/** Stays true while the question is being asked again, until an answer names someone. */
function useSignedOut(error: unknown, answeredAt: number): boolean {
  const [refusedAfter, setRefusedAfter] = useState<number>();
  if (hasCode(error, "unauthorized") && refusedAfter !== answeredAt) setRefusedAfter(answeredAt);
  return refusedAfter === answeredAt;
}
