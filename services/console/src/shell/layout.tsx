import { Suspense, useEffect, useRef, useState } from "react";
import { ErrorBoundary } from "react-error-boundary";
import { useLocation } from "wouter";
import { useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Loading, Notice } from "../ui/states.tsx";
import { JumpBox } from "./jump-box.tsx";
import { rememberOrganisation } from "./organisations-page.tsx";
import { Routes } from "./routes.tsx";
import { ShortcutsDialog } from "./shortcuts-dialog.tsx";
import { Sidebar } from "./sidebar.tsx";
import { useShortcuts } from "./use-shortcuts.ts";

const broken = (
  <Notice
    tone="bad"
    title="This page could not be shown"
    action={<Button onClick={() => location.reload()}>Reload</Button>}
  >
    Onceward may have been upgraded since you opened the console.
  </Notice>
);

export function Layout() {
  const { org } = useSession();
  const [path] = useLocation();
  const [dialog, setDialog] = useState<"jump" | "help">();
  const openers = { jump: () => setDialog("jump"), help: () => setDialog("help") };
  useShortcuts(openers);
  useEffect(() => rememberOrganisation(org), [org]);
  return (
    <div className="layout">
      <Sidebar {...openers} />
      <Main key={path} />
      {dialog === "jump" && <JumpBox onClose={() => setDialog(undefined)} />}
      {dialog === "help" && <ShortcutsDialog onClose={() => setDialog(undefined)} />}
    </div>
  );
}

/** Made anew for each page, which so starts at its top, with the focus, and with nothing typed on another. */
function Main() {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    main.current?.focus();
    scrollTo(0, 0);
  }, []);
  return (
    <main ref={main} tabIndex={-1}>
      <ErrorBoundary fallback={broken}>
        <Suspense fallback={<Loading />}>
          <Routes />
        </Suspense>
      </ErrorBoundary>
    </main>
  );
}
