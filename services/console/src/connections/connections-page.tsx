import { occasionally, useApi } from "../api/queries.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Pager, usePageOf } from "../ui/filters.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, Muted } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";

export function Health({ name }: { name: string }) {
  const { data, error } = useApi("getConnectionHealth", { name }, occasionally);
  return data && !error ? <State of={data.state} /> : <Muted>{error ? "No answer" : "…"}</Muted>;
}

export function ConnectionsPage() {
  const connections = useApi("listConnections", {});
  const { rows, next } = usePageOf(connections.data?.items ?? []);
  const add = (
    <Button variant="primary" href="/connections/_new" needs="putConnection">
      Add a connection
    </Button>
  );
  return (
    <Page title="Connections" about="The MCP servers and HTTP APIs that Onceward may reach." actions={add}>
      <Loaded query={connections}>
        {() => (
          <Table
            label="Connections"
            rows={rows}
            rowKey={({ name }) => name}
            href={({ name }) => `/connections/${name}`}
            columns={{
              Connection: ({ name }) => name,
              Status: ({ name, connection }) => (connection.enabled ? <Health name={name} /> : <State of="disabled" />),
              Kind: ({ connection }) => connection.kind.toUpperCase(),
              Address: ({ connection }) => <Code>{connection.url}</Code>,
              "Mapped tools": ({ tools }) => tools.length,
              Changed: ({ changedAt }) => <Relative at={changedAt} />,
            }}
            right={["Mapped tools", "Changed"]}
            empty={
              <Empty title="No connections yet">
                Add one, test it, and enable it. Then map the tools that the model may use.
              </Empty>
            }
          />
        )}
      </Loaded>
      <Pager next={next} />
    </Page>
  );
}
