import { type WriteState, writeState } from "@onceward/contracts";
import { occasionally, useApi } from "../api/queries.ts";
import { useFilters } from "../ui/address.ts";
import { State, TierBadge } from "../ui/badge.tsx";
import { FilterBar, Pager, SelectFilter, TextFilter } from "../ui/filters.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, shortId } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { humanise } from "../ui/words.ts";

export function OperationsFrame({ children }: { children: React.ReactNode }) {
  return (
    <Page title="Operations" about="Every write that the agent began, newest first.">
      <Tabs label="Operations" tabs={{ All: "/operations", "Unsupported claims": "/operations/mismatches" }} />
      {children}
    </Page>
  );
}

export function OperationsPage() {
  const [{ tool, subject, conversationId, idempotencyKey, state, cursor }] = useFilters();
  const input = { tool, subject, conversationId, idempotencyKey, state: state as WriteState, cursor, limit: 50 };
  const operations = useApi("listOperations", input, { ...occasionally, keepPrevious: true });
  return (
    <OperationsFrame>
      <FilterBar>
        <SelectFilter name="state" label="State" options={writeState.options.map((each) => [each, humanise(each)])} />
        <TextFilter name="tool" label="Tool" />
        <TextFilter name="subject" label="Subject" />
        <TextFilter name="conversationId" label="Conversation" />
        <TextFilter name="idempotencyKey" label="Idempotency key" />
      </FilterBar>
      <Loaded query={operations}>
        {({ items, nextCursor }) => (
          <>
            <Table
              label="Operations"
              rows={items}
              rowKey={(each) => each.operationId}
              href={(each) => `/operations/${each.operationId}`}
              columns={{
                Operation: (each) => <Code>{shortId(each.operationId)}</Code>,
                Tool: (each) => each.tool,
                Tier: (each) => <TierBadge tier={each.tier} />,
                State: (each) => <State of={each.state} />,
                Reason: ({ reason }) => reason && humanise(reason),
                Subject: (each) => each.subject,
                Conversation: (each) => each.conversationId,
                Began: (each) => <Moment at={each.createdAt} />,
              }}
              right={["Began"]}
              empty={
                <Empty title="No operations">
                  Reads and refused calls leave no operation. They are in the audit trail.
                </Empty>
              }
            />
            <Pager next={nextCursor} />
          </>
        )}
      </Loaded>
    </OperationsFrame>
  );
}
