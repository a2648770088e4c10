import { Keyboard, Menu, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { ActionPage } from "../action/page.tsx";
import { AppealPage } from "../pages/appeal.tsx";
import { Settings } from "../pages/settings.tsx";
import { UnusedLink } from "../pages/sign-in.tsx";
import { Button } from "../ui/controls.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Brand, Empty, Page } from "../ui/page.tsx";
import { useKeys } from "./keys.ts";
import { type PageEntry, pages } from "./pages.ts";
import { useFormat, useMe, useWords } from "./reader.ts";
import { useChanges, useLive } from "./server.ts";
import { noteMoves } from "./steady.ts";
import { currentTrail } from "./trail.ts";

export function Shell() {
  const w = useWords("common");
  const [path, navigate] = useLocation();
  const connected = useChanges();
  const unenforced = useLive("overview").data?.unenforced;
  const [help, setHelp] = useState(false);
  const onAction = path.startsWith("/actions/");
  function toInbox() {
    const { list, back } = currentTrail();
    if (path !== "/") navigate(list === "inbox" ? back : "/");
  }
  useKeys({ "?": () => setHelp(true), i: toInbox });
  useEffect(() => {
    if (path) window.scrollTo(0, 0);
    noteMoves();
  }, [path]);

  return (
    <div className="shell">
      <aside className="sidebar">
        <Brand />
        <Navigation />
        <Button look="quiet" icon={Keyboard} onPress={() => setHelp(true)}>
          {w.shortcuts}
        </Button>
        <Account />
      </aside>
      <main>
        {!connected && (
          <p className="offline" role="status">
            {w.offline}
          </p>
        )}
        {unenforced && (
          <p className="unenforced" role="note">
            {unenforced}
          </p>
        )}
        <UnusedLink />
        <Switch>
          {pages.map(({ path, component: Content }) => (
            <Route key={path} path={path}>
              <Content key={path} />
            </Route>
          ))}
          <Route path="/actions/:id">{({ id }) => <ActionPage key={id} id={id} />}</Route>
          <Route path="/appeals/:id">{({ id }) => <AppealPage key={id} id={id} />}</Route>
          <Route path="/settings" component={Settings} />
          <Route path="/more">
            <Page title={w.more}>
              <div className="card menu">
                <Navigation />
                <Account />
              </div>
            </Page>
          </Route>
          <Route>
            <Page title={w.noPage}>
              <Empty icon={SearchX} title={w.noPageHint} />
            </Page>
          </Route>
        </Switch>
      </main>
      {!onAction && (
        <nav className="tabs" aria-label={w.tabs}>
          {pages.slice(0, 3).map((page) => (
            <PageLink key={page.path} page={page} />
          ))}
          <Link href="/more" aria-current={path === "/more" ? "page" : undefined}>
            <Menu />
            {w.more}
          </Link>
        </nav>
      )}
      {help && (
        <Dialog title={w.shortcuts} onClose={() => setHelp(false)}>
          <dl className="shortcuts">
            {Object.entries(w.keys).map(([key, does]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{does}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </div>
  );
}

function Navigation() {
  const w = useWords("common");
  const { seesTenant } = useMe();
  const listed = pages.filter((page) => seesTenant || !page.wholeTenant);
  return (
    <nav className="navigation" aria-label={w.menu}>
      {[...new Set(listed.map(({ group }) => group))].map((group) => (
        <div key={group}>
          <p className="eyebrow">{w.groups[group]}</p>
          {listed
            .filter((page) => page.group === group)
            .map((page) => (
              <PageLink key={page.path} page={page} />
            ))}
        </div>
      ))}
    </nav>
  );
}

function PageLink({ page: { path, name, icon: Icon } }: { page: PageEntry }) {
  const w = useWords("common");
  const format = useFormat();
  const [current] = useLocation();
  const waiting = useLive("overview").data?.waiting ?? 0;
  return (
    <Link href={path} aria-current={current === path ? "page" : undefined}>
      <Icon />
      {w.pages[name]}
      {name === "inbox" && waiting > 0 && <span className="count">{format.count(waiting)}</span>}
    </Link>
  );
}

function Account() {
  const w = useWords("common");
  const { email } = useMe();
  return (
    <Link href="/settings" className="account">
      <span className="avatar" aria-hidden>
        {[...email][0]}
      </span>
      <span>
        <strong>{email}</strong>
        <small>{w.settings}</small>
      </span>
    </Link>
  );
}
