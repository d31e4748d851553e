import { useQuery } from "@tanstack/react-query";
import { Redirect, Route, Switch } from "wouter";
import { meQuery } from "../api/client.ts";
import { type Me, SessionContext } from "../api/session.ts";
import { Loaded } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { Layout } from "./layout.tsx";
import { Home, OrganisationsPage } from "./organisations-page.tsx";
import { SignInPage } from "./sign-in-page.tsx";

export function App() {
  const me = useQuery(meQuery);
  return (
    <>
      <Switch>
        <Route path="/sign-in" component={SignInPage} />
        <Route>
          <Loaded query={me}>{(person) => (person ? <SignedIn me={person} /> : <SignInPage />)}</Loaded>
        </Route>
      </Switch>
      <Toasts />
    </>
  );
}

function SignedIn({ me }: { me: Me }) {
  return (
    <Switch>
      <Route path="/">
        <Home me={me} />
      </Route>
      <Route path="/orgs">
        <OrganisationsPage me={me} />
      </Route>
      <Route path="/orgs/:org" nest>
        {({ org }) => (
          <SessionContext key={org} value={{ me, org }}>
            <Layout />
          </SessionContext>
        )}
      </Route>
      <Redirect to="/" replace />
    </Switch>
  );
}
