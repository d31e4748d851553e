import { type Connection, tier } from "@onceward/contracts";
import { api, queryClient } from "../api/client.ts";
import { useMappings } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { Badge, TierBadge } from "../ui/badge.tsx";
import { ActionButton } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { readText } from "../ui/files.ts";
import { FilterBar, Pager, SelectFilter, TextFilter, usePageOf } from "../ui/filters.tsx";
import { ToolLink } from "../ui/links.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, Disclosure, Muted } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { count } from "../ui/words.ts";
import { type DiscoveredTool, discoveredKey, useDiscovered } from "./use-discovered.ts";

type Props = { name: string; connection: Connection };

const clipped = (text: string, length: number) => (text.length > length ? `${text.slice(0, length)}…` : text);

export function DiscoveredTools({ name, connection }: Props) {
  const { query, tools, listing, isComplete } = useDiscovered(name);
  const [filters] = useFilters();
  const mappings = useMappings().data?.filter(({ mapping }) => mapping.connection === name);
  const mappedAs = new Map(mappings?.map(({ tool, mapping }) => [mapping.remote, tool]));
  const wanted = filters.search?.toLowerCase();

  function matches({ name: remote, description, proposal }: DiscoveredTool): boolean {
    if (filters.tier && proposal.tier !== filters.tier) return false;
    if (filters.show === "flagged" && proposal.flags.length === 0) return false;
    if (filters.show === (mappedAs.has(remote) ? "unmapped" : "mapped")) return false;
    return !wanted || `${remote} ${description ?? ""}`.toLowerCase().includes(wanted);
  }

  const matching = tools.filter(matches);
  const { rows, next } = usePageOf(matching);
  const end = (
    <>
      {listing?.listedAt && (
        <span className="muted">
          Listed <Relative at={listing.listedAt} />
        </span>
      )}
      <DiscoverButton name={name} connection={connection} />
    </>
  );
  return (
    <>
      <h2>Discovered tools</h2>
      {listing?.failure && (
        <Notice tone="warn" title="The latest listing failed">
          {listing.failure.detail}
        </Notice>
      )}
      <FilterBar end={end}>
        <TextFilter name="search" label="Search" instant />
        <SelectFilter name="tier" label="Proposed tier" options={tier.options} />
        <SelectFilter name="show" label="Show" unset="all" options={["unmapped", "mapped", "flagged"]} />
      </FilterBar>
      <Loaded query={query}>
        {() => (
          <Table
            label="Discovered tools"
            rows={rows}
            rowKey={(tool) => tool.name}
            href={(tool) => withQuery(`/connections/${name}/tool`, { remote: tool.name })}
            columns={{
              "Remote tool": (tool) => <Code>{tool.name}</Code>,
              Description: ({ description = "", proposal }) => (
                <>
                  {proposal.flags.length > 0 && <Badge tone="bad">Flagged</Badge>}{" "}
                  <Muted>{clipped(description, 110)}</Muted>
                </>
              ),
              Proposed: ({ proposal }) => <TierBadge tier={proposal.tier} />,
              Because: ({ proposal }) => <Muted>{clipped(proposal.reasons[0] ?? "", 80)}</Muted>,
              "Mapped as": (remote) => {
                const tool = mappedAs.get(remote.name);
                return tool && <ToolLink tool={tool} />;
              },
            }}
            empty={
              <Empty title={tools.length > 0 ? "No tool matches" : "Nothing is discovered yet"}>
                {tools.length === 0 && "Discover lists the server's tools. None reaches the model until you map it."}
              </Empty>
            }
          />
        )}
      </Loaded>
      <Pager next={next}>{tools.length > 0 && `${count(matching.length, "tool")}${isComplete ? "" : " so far"}`}</Pager>
      {listing && listing.setAside.length > 0 && (
        <Disclosure summary={`${count(listing.setAside.length, "definition")} could not be used`}>
          <Table
            label="Definitions that were set aside"
            rows={listing.setAside}
            rowKey={(each) => each.name + each.reason}
            columns={{ "Remote tool": (each) => <Code>{each.name}</Code>, Reason: (each) => each.reason }}
          />
        </Disclosure>
      )}
    </>
  );
}

function DiscoverButton({ name, connection: { kind, openapi } }: Props) {
  const { org } = useSession();

  async function discover(document?: string): Promise<string> {
    const { tools, suspended } = await api
      .discover({ org, name, document })
      .finally(() => void queryClient.invalidateQueries({ queryKey: discoveredKey(org, name) }));
    return `Found ${count(tools, "tool")}.${suspended.length > 0 ? ` Suspended by drift: ${suspended.join(", ")}.` : ""}`;
  }

  if (kind === "mcp" || !openapi || /^https?:/i.test(openapi)) {
    const why = kind === "http" && !openapi && "This connection names no OpenAPI document.";
    return (
      <ActionButton needs="discover" why={why} run={() => discover()} done={String}>
        Discover now
      </ActionButton>
    );
  }
  return (
    <DialogButton
      needs="discover"
      label="Discover now"
      title={`Read ${openapi}`}
      confirm="Discover"
      run={async (form) => discover(await readText(form.file("document")))}
      done={String}
    >
      <Input type="file" name="document" label="OpenAPI document" hint="JSON or YAML." required />
    </DialogButton>
  );
}
