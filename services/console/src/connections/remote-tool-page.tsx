import { useApi } from "../api/queries.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Empty, Loaded, Loading } from "../ui/states.tsx";
import { Code, Disclosure, JsonView, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { Flags, ProposedTier } from "./proposal.tsx";
import { type DiscoveredTool, useDiscovered } from "./use-discovered.ts";

export function RemoteToolPage({ connection }: { connection: string }) {
  const [{ remote = "" }] = useFilters();
  const { query, tools, isComplete } = useDiscovered(connection);
  const tool = tools.find(({ name }) => name === remote);
  const map = tool && (
    <Button variant="primary" needs="putMapping" href={withQuery("/tools/_new", { connection, remote })}>
      Map this tool
    </Button>
  );
  const missing = isComplete ? <Empty title="The latest listing has no such tool" /> : <Loading />;
  return (
    <Page
      title={remote || "Remote tool"}
      back={[connection, `/connections/${connection}`]}
      about="As its server describes it."
      actions={map}
    >
      <Loaded query={query}>{() => (tool ? <RemoteTool connection={connection} tool={tool} /> : missing)}</Loaded>
    </Page>
  );
}

function RemoteTool({ connection, tool }: { connection: string; tool: DiscoveredTool }) {
  const { proposal, description, changedAt: _, ...definition } = tool;
  const history = useApi("listDefinitionHistory", { name: connection, remote: tool.name, limit: 20 });
  const code = (items: string[] = []) => items.length > 0 && <Code>{items.join("\n")}</Code>;
  return (
    <>
      <Flags proposal={proposal} />
      <div className="halves">
        <Card title="Definition">
          <blockquote>
            <Text>{description ?? "It has no description."}</Text>
          </blockquote>
          <JsonView value={definition} />
        </Card>
        <div className="stack">
          <Card title="Proposal">
            <ProposedTier proposal={proposal} />
            <Facts
              of={{
                Name: proposal.name,
                "Set by the server": code(Object.entries(proposal.bind).map((pair) => pair.join(" = "))),
                "Same action if same": code(proposal.identity),
                "Read-back": proposal.readBack && code([proposal.readBack.remote]),
                "Output fields": code(proposal.fields),
              }}
            />
          </Card>
          <Card title="History">
            <Loaded query={history}>
              {({ items }) =>
                items.map(({ at, change, definition: then }) => (
                  <Disclosure
                    key={at}
                    summary={
                      <>
                        <State of={change} /> <Moment at={at} />
                      </>
                    }
                  >
                    <JsonView value={then ?? null} />
                  </Disclosure>
                ))
              }
            </Loaded>
          </Card>
        </div>
      </div>
    </>
  );
}
