import { ChevronsUpDown, Search } from "lucide-react";
import { Link, useLocation } from "wouter";
import { occasionally, useApi } from "../api/queries.ts";
import { membership, useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Options } from "../ui/fields.tsx";
import { Muted, Text } from "../ui/text.tsx";
import { humanise, number, roleNames } from "../ui/words.ts";
import { Brand } from "./brand.tsx";
import { sectionGroups } from "./sections.ts";
import { SignOut } from "./sign-out.tsx";
import { applyTheme, savedTheme, themes } from "./theme.ts";

function sizeOf(page: { items: unknown[]; nextCursor?: string } | undefined): string | undefined {
  return page?.items.length ? `${page.items.length}${page.nextCursor ? "+" : ""}` : undefined;
}

function useWaiting(): Record<string, string | undefined> {
  const open = useApi("countCases", {}, occasionally).data?.open;
  return {
    Queue: open ? number(open) : undefined,
    Approvals: sizeOf(useApi("listApprovals", { limit: 20 }, occasionally).data),
    Drift: sizeOf(useApi("listDrift", { limit: 20 }, occasionally).data),
  };
}

export function Sidebar({ jump, help }: { jump: () => void; help: () => void }) {
  const session = useSession();
  const [location] = useLocation();
  const waiting = useWaiting();
  const roles = membership(session)?.roles.map((role) => roleNames[role]) ?? [];
  return (
    <aside className="sidebar" aria-label="Console">
      <Brand />
      <Link href="~/console/orgs" className="button wide" title="Change organisation">
        <Text>{session.org}</Text>
        <ChevronsUpDown />
      </Link>
      <button type="button" className="button wide muted" onClick={jump}>
        <Search />
        <span>Jump to…</span>
        <kbd>/</kbd>
      </button>
      <nav aria-label="Sections">
        {Object.entries(sectionGroups).map(([group, members]) => (
          <div key={group}>
            <p>{group}</p>
            {members.map(({ name, path, icon: Icon }) => (
              <Link key={path} href={path} aria-current={location.startsWith(path) ? "page" : undefined}>
                <Icon />
                {name}
                {waiting[name] && <span className="waiting">{waiting[name]}</span>}
              </Link>
            ))}
          </div>
        ))}
      </nav>
      <button type="button" className="account" popoverTarget="account">
        <Text>{session.me.actor.name}</Text>
        <Muted>{session.me.operator ? "all organisations" : roles.join(", ")}</Muted>
      </button>
      <div id="account" popover="auto" className="popover menu">
        <label className="row apart">
          Theme
          <select defaultValue={savedTheme()} onChange={({ target }) => applyTheme(target.value)}>
            <Options of={themes.map((theme) => [theme, humanise(theme)])} />
          </select>
        </label>
        <Button variant="quiet" onClick={help}>
          Keyboard shortcuts
        </Button>
        <a className="button quiet" href="/docs">
          API reference
        </a>
        <SignOut />
      </div>
    </aside>
  );
}
