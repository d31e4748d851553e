import { tier } from "@onceward/contracts";
import { Link } from "wouter";
import { useApi, useMappings } from "../api/queries.ts";
import { useFilters } from "../ui/address.ts";
import { State, TierBadge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FilterBar, Pager, SelectFilter, TextFilter, usePageOf } from "../ui/filters.tsx";
import { toolPath } from "../ui/links.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { count, number } from "../ui/words.ts";
import { PauseNotices } from "./pauses.tsx";

export function ToolsPage() {
  const mappings = useMappings();
  const usage = new Map(useApi("getToolStatistics", {}).data?.tools.map((each) => [each.tool, each]));
  const [filters] = useFilters();
  const all = mappings.data ?? [];
  const matching = all.filter(
    ({ tool, status, mapping }) =>
      tool.toLowerCase().includes(filters.name?.toLowerCase() ?? "") &&
      (filters.status ?? status) === status &&
      (filters.tier ?? mapping.tier) === mapping.tier &&
      (filters.connection ?? mapping.connection) === mapping.connection,
  );
  const { rows, next } = usePageOf(matching);
  const empty = (
    <Empty title={all.length > 0 ? "No tool matches" : "No tool is mapped"}>
      The model sees a tool only once it is mapped. Start from a{" "}
      <Link href="/connections">connection's discovered tools</Link>.
    </Empty>
  );
  const create = (
    <Button variant="primary" href="/tools/_new" needs="putMapping">
      Map a tool
    </Button>
  );
  return (
    <Page title="Tools" about="What the model may use, and at what tier." actions={create}>
      <PauseNotices />
      <FilterBar>
        <TextFilter name="name" label="Name" instant />
        <SelectFilter
          name="connection"
          label="Connection"
          options={[...new Set(all.map(({ mapping }) => mapping.connection))]}
        />
        <SelectFilter name="tier" label="Tier" options={tier.options} />
        <SelectFilter name="status" label="Status" options={["active", "suspended", "paused", "disabled"]} />
      </FilterBar>
      <Loaded query={mappings}>
        {() => (
          <Table
            label="Mapped tools"
            rows={rows}
            rowKey={({ tool }) => tool}
            href={({ tool }) => toolPath(tool)}
            columns={{
              Tool: ({ tool }) => tool,
              Status: ({ status }) => <State of={status} />,
              Tier: ({ mapping }) => <TierBadge tier={mapping.tier} />,
              Connection: ({ mapping }) => mapping.connection,
              Remote: ({ mapping }) => mapping.remote && <Code>{mapping.remote}</Code>,
              "Confirmed by": ({ confirmedBy }) => confirmedBy.name,
              "Calls, 24h": ({ tool }) => number(usage.get(tool)?.calls ?? 0),
              "Last used": ({ tool }) => {
                const at = usage.get(tool)?.lastUsedAt;
                return at && <Relative at={at} />;
              },
            }}
            right={["Calls, 24h", "Last used"]}
            empty={empty}
          />
        )}
      </Loaded>
      <Pager next={next}>{matching.length > 0 && count(matching.length, "tool")}</Pager>
    </Page>
  );
}
