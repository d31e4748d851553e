import type { Person } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters } from "../ui/address.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Pager } from "../ui/filters.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Relative } from "../ui/time.tsx";
import { chosenRoles, listRoles, RoleChoices } from "./roles.tsx";
import { SettingsFrame } from "./settings-frame.tsx";

export function PeoplePage() {
  const [{ cursor }] = useFilters();
  const people = useApi("listPeople", { cursor });
  return (
    <SettingsFrame actions={<SetRoles />}>
      <Loaded query={people}>
        {({ items }) => (
          <Table
            label="People"
            rows={items}
            rowKey={({ email }) => email}
            columns={{
              Email: ({ email }) => email,
              Name: ({ name }) => name,
              Roles: ({ roles }) => listRoles(roles),
              "Granted by": ({ grantedBy }) => grantedBy.name,
              "Signed in": ({ signedInAt }) => (signedInAt ? <Relative at={signedInAt} /> : "Never"),
              Actions: (person) => (
                <div className="row end">
                  <SetRoles person={person} />
                  <Remove email={person.email} />
                </div>
              ),
            }}
            right={["Actions"]}
            empty={
              <Empty title="Nobody has a role yet">
                People sign in through your identity provider, with the address that you add here.
              </Empty>
            }
          />
        )}
      </Loaded>
      <Pager next={people.data?.nextCursor} />
    </SettingsFrame>
  );
}

function SetRoles({ person }: { person?: Person }) {
  const { org } = useSession();
  return (
    <DialogButton
      needs="setPerson"
      variant={person ? "quiet" : "primary"}
      label={person ? "Edit" : "Add a person"}
      title={person ? "Change roles" : "Add a person"}
      confirm="Save"
      run={async (form) => api.setPerson({ org, email: form.text("email"), roles: chosenRoles(form) })}
      done={({ email, roles }) => `${email} now holds: ${listRoles(roles)}.`}
    >
      <Input name="email" type="email" label="Email" required readOnly={!!person} defaultValue={person?.email} />
      <RoleChoices held={person?.roles} />
    </DialogButton>
  );
}

function Remove({ email }: { email: string }) {
  const { org } = useSession();
  return (
    <DialogButton
      needs="removePerson"
      variant="quiet"
      label="Remove"
      title={`Remove ${email}`}
      confirm="Remove"
      danger
      run={() => api.removePerson({ org, email })}
      done={`${email} is removed.`}
    >
      <p>They lose every role in this organisation at once. Keys that they made keep working.</p>
    </DialogButton>
  );
}
