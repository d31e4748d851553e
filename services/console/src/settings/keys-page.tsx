import type { ApiKey } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Pager } from "../ui/filters.tsx";
import { ShownOnce } from "../ui/shown-once.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { chosenRoles, listRoles, RoleChoices } from "./roles.tsx";
import { SettingsFrame } from "./settings-frame.tsx";

export function KeysPage() {
  const [{ cursor }] = useFilters();
  const keys = useApi("listKeys", { cursor });
  return (
    <SettingsFrame actions={<Create />}>
      <Loaded query={keys}>
        {({ items }) => (
          <Table
            label="Keys"
            rows={items}
            rowKey={({ id }) => id}
            columns={{
              Name: ({ name }) => name,
              "Ends in": ({ hint }) => <Code>{hint}</Code>,
              State: ({ state }) => <State of={state} />,
              Roles: ({ roles }) => listRoles(roles),
              "Made by": ({ createdBy }) => createdBy.name,
              "Last used": ({ lastUsedAt }) => (lastUsedAt ? <Relative at={lastUsedAt} /> : "Never"),
              Expires: ({ expiresAt, revokedAt }) => (revokedAt ? undefined : <Relative at={expiresAt} />),
              Actions: (key) => <Revoke {...key} />,
            }}
            right={["Actions"]}
            empty={<Empty title="No keys yet">The agent's platform needs one with the platform role.</Empty>}
          />
        )}
      </Loaded>
      <Pager next={keys.data?.nextCursor} />
    </SettingsFrame>
  );
}

function Create() {
  const { org } = useSession();
  return (
    <DialogButton
      needs="createKey"
      variant="primary"
      label="Create a key"
      title="Create a key"
      confirm="Create"
      run={async (form) =>
        api.createKey({
          org,
          name: form.text("name"),
          roles: chosenRoles(form),
          expiresIn: form.text("expiresIn") || undefined,
        })
      }
      result={({ key }) => <ShownOnce name="key" secret={key} />}
    >
      <Input name="name" label="Name" hint="The trail shows it for whatever the key does." required maxLength={64} />
      <RoleChoices />
      <Input
        name="expiresIn"
        label="Expires in"
        placeholder="90d"
        hint="At most 730d, and no later than a key that you signed in with."
      />
    </DialogButton>
  );
}

function Revoke({ id, name, state }: ApiKey) {
  const { org } = useSession();
  return (
    <DialogButton
      needs="revokeKey"
      why={state !== "active" && `It is ${state} already.`}
      variant="quiet"
      label="Revoke"
      title={`Revoke ${name}`}
      confirm="Revoke"
      danger
      run={() => api.revokeKey({ org, id })}
      done={`${name} is revoked.`}
    >
      <p>It stops working at once, with every session and sign-in that was made with it. This cannot be undone.</p>
    </DialogButton>
  );
}
