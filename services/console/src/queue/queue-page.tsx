import type { CaseFilter, CaseSummary } from "@onceward/contracts";
import { useState } from "react";
import { live, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { PauseButton, PauseNotices } from "../tools/pauses.tsx";
import { useFilters } from "../ui/address.ts";
import { Badge, State, TierBadge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { FilterBar, Pager, SelectFilter, TextFilter } from "../ui/filters.tsx";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, shortId } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { count, humanise } from "../ui/words.ts";
import { ExportButton, RecheckButton, TakeButton } from "./bulk-actions.tsx";
import { escalations } from "./escalations.ts";
import { QueueSummary } from "./queue-summary.tsx";
import { ReconcilerStatus } from "./reconciler-status.tsx";

export type QueueFilter = Omit<CaseFilter, "org">;

function useQueueFilter(): QueueFilter {
  const { me } = useSession();
  const [{ connection, cause, tool, owner, show }] = useFilters();
  return {
    connection,
    cause,
    tool,
    owner: show === "mine" ? me.actor.name : owner,
    owned: show === "unowned" ? false : undefined,
    escalated: show === "escalated" || undefined,
  };
}

export function QueuePage() {
  const filter = useQueueFilter();
  const actions = (
    <>
      <PauseButton connection={filter.connection} tool={filter.tool} />
      <ExportButton filter={filter} />
      <Button href="/queue/import" needs="importCaseAnswers">
        Import answers
      </Button>
    </>
  );
  return (
    <Page
      title="Queue"
      badges={<ReconcilerStatus />}
      about="Writes whose outcome is not settled, oldest first."
      actions={actions}
    >
      <PauseNotices />
      <QueueSummary />
      <Cases filter={filter} />
    </Page>
  );
}

const columns: Record<string, (each: CaseSummary) => React.ReactNode> = {
  Operation: (each) => <Code>{shortId(each.operationId)}</Code>,
  Tool: (each) => each.tool,
  Tier: (each) => <TierBadge tier={each.tier} />,
  State: (each) => <State of={each.state} />,
  Cause: (each) => `${each.connection} · ${humanise(each.cause)}`,
  Subject: (each) => each.subject,
  Escalation: ({ escalation }) => escalation && <Badge>{escalations[escalation.reason].name}</Badge>,
  Owner: (each) => each.owner,
  Age: (each) => <Relative at={each.openedAt} bare />,
  "Next check": ({ nextCheckAt: at }) => at && (Date.parse(at) > Date.now() ? <Relative at={at} /> : "due"),
};

function Cases({ filter }: { filter: QueueFilter }) {
  const [{ cursor }] = useFilters();
  const cases = useApi("listCases", { ...filter, cursor, limit: 50 }, { ...live, keepPrevious: true });
  const matching = useApi("countCases", filter, live).data?.open;
  const groups = useApi("countCases", {}).data?.groups ?? [];
  const [chosen, setChosen] = useState<ReadonlySet<string>>(new Set());
  // A case that has closed, or that a filter hides, is not acted on.
  const ids = cases.data?.items.map(({ operationId }) => operationId).filter((id) => chosen.has(id)) ?? [];
  const isNarrowed = cursor || Object.values(filter).some((value) => value !== undefined);
  const bulk = (
    <>
      {ids.length > 0 && <TakeButton ids={ids} />}
      <RecheckButton filter={filter} ids={ids} matching={matching} />
    </>
  );
  const empty = isNarrowed ? (
    <Empty title="No open case matches">Clear the filters to see the whole queue.</Empty>
  ) : (
    <Empty title="The queue is clear">A case opens here as soon as a write is unknown or partial.</Empty>
  );
  return (
    <>
      <FilterBar end={bulk}>
        <SelectFilter name="show" label="Show" unset="all" options={["escalated", "unowned", "mine"]} />
        <SelectFilter
          name="connection"
          label="Connection"
          options={[...new Set(groups.map((each) => each.connection))]}
        />
        <SelectFilter name="cause" label="Cause" options={[...new Set(groups.map((each) => each.cause))]} />
        <TextFilter name="tool" label="Tool" />
        <TextFilter name="owner" label="Owner" />
      </FilterBar>
      <Loaded query={cases}>
        {({ items, nextCursor, current }) => (
          <>
            {!current && <Notice tone="warn">The ledger did not answer, so the newest changes may be missing.</Notice>}
            <Table
              label="Open cases"
              rows={items}
              rowKey={(each) => each.operationId}
              href={(each) => `/operations/${each.operationId}`}
              columns={columns}
              right={["Age", "Next check"]}
              selection={{ chosen, onChange: setChosen }}
              empty={empty}
            />
            <Pager next={nextCursor}>{matching ? count(matching, "case") : undefined}</Pager>
          </>
        )}
      </Loaded>
    </>
  );
}
