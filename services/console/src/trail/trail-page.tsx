import type { TrailRow } from "@onceward/contracts";
import { isJsonObject } from "@onceward/contracts";
import { type ReactNode, useState } from "react";
import { useApi } from "../api/queries.ts";
import { useFilters } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { FilterBar, Pager, SelectFilter, TextFilter, TimeFilter } from "../ui/filters.tsx";
import { OperationLink } from "../ui/links.tsx";
import { Page, Tabs } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, Muted } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { RowDetails } from "./row-details.tsx";

export function TrailFrame({ children }: { children: ReactNode }) {
  return (
    <Page title="Audit trail" about="Every change, call and manual decision, in a signed hash chain.">
      <Tabs label="Audit trail" tabs={{ Search: "/trail", Integrity: "/trail/integrity" }} />
      {children}
    </Page>
  );
}

const textFilters = {
  person: "Person",
  actor: "Actor",
  tool: "Tool",
  connection: "Connection",
  subject: "Subject",
  operationId: "Operation",
  type: "Type",
};

export function TrailPage() {
  const [{ person, actor, tool, connection, subject, operationId, type, from, to, changesOnly, cursor }] = useFilters();
  const input = {
    person,
    actor,
    tool,
    connection,
    subject,
    operationId,
    type,
    from,
    to,
    changesOnly,
    cursor,
    limit: 50,
  };
  const trail = useApi("searchTrail", input, { keepPrevious: true });
  const [opened, setOpened] = useState<TrailRow>();
  const columns: Record<string, (row: TrailRow) => ReactNode> = {
    Event: (row) => (
      <button type="button" className="row-link" onClick={() => setOpened(row)}>
        <Code>{row.type}</Code>
      </button>
    ),
    Outcome: ({ details }) => {
      const { state } = isJsonObject(details.summary) ? details.summary : details;
      return typeof state === "string" ? <State of={state} /> : undefined;
    },
    By: (row) => row.actor.name,
    "Tool or connection": (row) => row.tool ?? row.connection,
    Subject: (row) => (row.erased ? <Muted>erased</Muted> : row.subject),
    Operation: (row) => row.operationId && <OperationLink id={row.operationId} />,
    When: (row) => <Moment at={row.at} />,
    Row: (row) => <Muted>{row.seq}</Muted>,
  };
  return (
    <TrailFrame>
      <FilterBar>
        <SelectFilter name="changesOnly" label="Calls" unset="shown" options={[["true", "left out"]]} />
        {Object.entries(textFilters).map(([name, label]) => (
          <TextFilter key={name} name={name} label={label} />
        ))}
        <TimeFilter name="from" label="From" />
        <TimeFilter name="to" label="To" />
      </FilterBar>
      <Loaded query={trail}>
        {({ items, nextCursor }) => (
          <>
            <Table
              label="Audit trail"
              rows={items}
              rowKey={(row) => row.seq}
              columns={columns}
              right={["When", "Row"]}
              empty={
                nextCursor ? (
                  <Empty title="Nothing so far">
                    Older rows have not been searched yet. Go on to the next page, or give a period.
                  </Empty>
                ) : (
                  <Empty title="No row matches">
                    Names and ids must match exactly. A type may be a whole kind, such as mapping.
                  </Empty>
                )
              }
            />
            <Pager next={nextCursor} />
          </>
        )}
      </Loaded>
      {opened && <RowDialog row={opened} onClose={() => setOpened(undefined)} />}
    </TrailFrame>
  );
}

function RowDialog({ row, onClose }: { row: TrailRow; onClose: () => void }) {
  const callId = row.type === "call.answered" ? row.id : row.operationId;
  return (
    <Dialog title={row.type} onClose={onClose}>
      <div className="stack">
        <div className="row apart">
          {callId && (
            <Button variant="primary" href={`/trail/why/${callId}`}>
              Why could the agent do this?
            </Button>
          )}
          <Button onClick={onClose}>Close</Button>
        </div>
        <RowDetails row={row} />
      </div>
    </Dialog>
  );
}
