import { api } from "../api/client.ts";
import { useApi, useMappings } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Pager, usePageOf } from "../ui/filters.tsx";
import { toolPath } from "../ui/links.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { count, number } from "../ui/words.ts";
import { SettingsFrame } from "./settings-frame.tsx";

export function LimitsPage() {
  const mappings = useMappings();
  const { rows, next } = usePageOf(mappings.data ?? []);
  return (
    <SettingsFrame actions={<Quota />}>
      <Loaded query={useApi("listConnections", {})}>
        {({ items }) => (
          <Table
            label="Limits of connections"
            rows={items}
            rowKey={({ name }) => name}
            columns={{
              Connection: ({ name }) => name,
              "A minute": ({ connection }) => number(connection.rateLimit.perMinute),
              "At once": ({ connection }) => number(connection.rateLimit.concurrent),
              Actions: ({ name }) => (
                <Button variant="quiet" needs="putConnection" href={`/connections/${name}/edit`}>
                  Edit
                </Button>
              ),
            }}
            right={["A minute", "At once", "Actions"]}
            empty={<Empty title="Nothing to limit yet">Each connection and each tool has limits of its own.</Empty>}
          />
        )}
      </Loaded>
      <Loaded query={mappings}>
        {() => (
          <Table
            label="Limits of tools"
            rows={rows}
            rowKey={({ tool }) => tool}
            columns={{
              Tool: ({ tool }) => tool,
              "Spending caps": ({ mapping }) =>
                mapping.write?.caps?.map(({ max, per, window }) => `${number(max)} per ${per} in ${window}`).join(", "),
              "A minute": ({ mapping }) => number(mapping.rateLimit.perMinute),
              "For one subject": ({ mapping }) => number(mapping.rateLimit.perSubjectPerMinute),
              Timeout: ({ mapping }) => mapping.timeout,
              Actions: ({ tool }) => (
                <Button variant="quiet" needs="putMapping" href={`${toolPath(tool)}/edit`}>
                  Edit
                </Button>
              ),
            }}
            right={["A minute", "For one subject", "Timeout", "Actions"]}
          />
        )}
      </Loaded>
      <Pager next={next} />
    </SettingsFrame>
  );
}

function Quota() {
  const { org } = useSession();
  return (
    <DialogButton
      needs="putOrganisation"
      label="Set the MCP quota"
      title={`MCP connections that ${org} may have`}
      confirm="Save"
      run={(form) => api.putOrganisation({ org, mcpConnections: Number(form.text("quota")) })}
      done={({ mcpConnections }) => `It may have ${count(mcpConnections, "MCP connection")}.`}
    >
      <Input name="quota" label="Quota" type="number" min={1} max={100} required />
    </DialogButton>
  );
}
