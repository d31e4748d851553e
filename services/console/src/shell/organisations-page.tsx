import { useQuery } from "@tanstack/react-query";
import { Redirect } from "wouter";
import { api } from "../api/client.ts";
import { allItems } from "../api/queries.ts";
import type { Me } from "../api/session.ts";
import { useFilters } from "../ui/address.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { FilterBar, Pager, TextFilter, usePageOf } from "../ui/filters.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Brand } from "./brand.tsx";
import { SignOut } from "./sign-out.tsx";

function useOrganisations(me: Me) {
  return useQuery({
    queryKey: ["organisations", me.organisations],
    async queryFn() {
      if (!me.operator) return me.organisations.map(({ org }) => org);
      return (await allItems((cursor) => api.listOrganisations({ cursor, limit: 500 }))).map(({ name }) => name);
    },
  });
}

export const rememberOrganisation = (org: string) => localStorage.setItem("organisation", org);

/** Leads to the queue of the only organisation, or of the one that was last open. */
export function Home({ me }: { me: Me }) {
  return (
    <Loaded query={useOrganisations(me)}>
      {(names) => {
        const org = names.length === 1 ? names[0] : names.find((name) => name === localStorage.getItem("organisation"));
        return <Redirect to={org ? `/orgs/${org}/queue` : "/orgs"} replace />;
      }}
    </Loaded>
  );
}

export function OrganisationsPage({ me }: { me: Me }) {
  const organisations = useOrganisations(me);
  const [{ name = "" }] = useFilters();
  const { rows, next } = usePageOf(organisations.data?.filter((each) => each.includes(name.toLowerCase())) ?? []);
  const create = (
    <DialogButton
      label="New organisation"
      variant="primary"
      why={!me.operator && "Only the operator may do this."}
      title="New organisation"
      confirm="Create"
      run={(form) => api.putOrganisation({ org: form.text("org") })}
      done="Organisation created."
    >
      <Input name="org" label="Name" hint="Lower-case letters, digits, _ or -. It cannot be changed." required />
    </DialogButton>
  );
  return (
    <main className="centred">
      <div className="row apart">
        <Brand />
        <SignOut />
      </div>
      <Page title="Organisations" actions={create}>
        <FilterBar>
          <TextFilter name="name" label="Name" instant />
        </FilterBar>
        <Loaded query={organisations}>
          {() => (
            <Table
              label="Organisations"
              rows={rows}
              rowKey={(org) => org}
              href={(org) => `/orgs/${org}/queue`}
              columns={{ Organisation: (org) => org }}
              empty={<Empty title="No organisations">The operator creates one here, or with onceward apply.</Empty>}
            />
          )}
        </Loaded>
        <Pager next={next} />
      </Page>
    </main>
  );
}
