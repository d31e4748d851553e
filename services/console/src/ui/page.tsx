import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { reveal } from "./hidden-characters.ts";
import { Text } from "./text.tsx";

type PageProps = {
  title: string;
  badges?: ReactNode;
  about?: ReactNode;
  back?: [label: string, href: string];
  actions?: ReactNode;
  children: ReactNode;
};

export function Page({ title, badges, about, back, actions, children }: PageProps) {
  return (
    <>
      <title>{`${reveal(title)} · Onceward`}</title>
      <header className="page-header">
        <div>
          {back && (
            <Link href={back[1]} className="back">
              <ChevronLeft />
              <Text>{back[0]}</Text>
            </Link>
          )}
          <div className="row">
            <h1>
              <Text>{title}</Text>
            </h1>
            {badges}
          </div>
          {about && (
            <p className="muted">
              <Text>{about}</Text>
            </p>
          )}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <section className="card">
      <header>
        <h2>
          <Text>{title}</Text>
        </h2>
        <div className="row">{actions}</div>
      </header>
      <div className="card-body stack">{children}</div>
    </section>
  );
}

/** Labelled values. Those that are missing are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }) {
  const present = Object.entries(of).filter(([, value]) => value !== undefined && value !== false);
  return (
    <dl className="facts">
      {present.map(([label, value]) => (
        <div key={label}>
          <dt>
            <Text>{label}</Text>
          </dt>
          <dd>
            <Text>{value}</Text>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Figures({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="figures">
      {Object.entries(of).map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }) {
  const [path] = useLocation();
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([name, href]) => (
        <Link key={href} href={href} aria-current={path === href ? "page" : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}
