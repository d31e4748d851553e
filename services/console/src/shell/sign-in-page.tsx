import { useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { useFilters, withQuery } from "../ui/address.ts";
import { Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Copyable } from "../ui/text.tsx";
import { Brand } from "./brand.tsx";

const failures = new Map([
  ["link_expired", "That link has expired or was already used. Make a new one."],
  ["no_role", "You hold no role in any organisation. Ask an administrator to add your email address."],
  ["email_not_verified", "Your identity provider has not verified your email address."],
  ["attempt_expired", "That sign-in took too long, or began in another browser. Start again."],
  ["not_set_up", "Single sign-on is not set up here. Use a link instead."],
]);

async function fetchMethods(): Promise<{ oidc: boolean }> {
  const response = await fetch("/auth/methods");
  if (!response.ok) throw new Error(`Onceward answered HTTP ${response.status}.`);
  return response.json();
}

export function SignInPage() {
  const [{ error }] = useFilters();
  const [path] = useLocation();
  const methods = useQuery({ queryKey: ["methods"], queryFn: fetchMethods });
  const returnTo = path === "/sign-in" ? import.meta.env.BASE_URL : location.pathname + location.search;
  return (
    <main className="centred narrow">
      <Brand />
      <Page title="Sign in" about="To the console for on-call, administrators and auditors.">
        {error && (
          <Notice tone="bad">{failures.get(error) ?? "Signing in failed. The edge's log has the cause."}</Notice>
        )}
        <Loaded query={methods}>
          {({ oidc }) => (
            <>
              {oidc && (
                <a className="button primary" href={withQuery("/auth/sign-in", { returnTo })}>
                  Continue with single sign-on
                </a>
              )}
              <p>{oidc ? "Or run" : "Run"} this with your key, and open the link that it prints. It works once.</p>
              <div className="well">
                <Copyable value="onceward sign-in" />
              </div>
            </>
          )}
        </Loaded>
      </Page>
    </main>
  );
}
