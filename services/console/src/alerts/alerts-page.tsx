import type { Alert, AlertKind } from "@onceward/contracts";
import { occasionally, useApi } from "../api/queries.ts";
import { healthReadings, useReconcilerHealth } from "../queue/reconciler-status.tsx";
import { useFilters, withQuery } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Pager } from "../ui/filters.tsx";
import { Figures, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Relative } from "../ui/time.tsx";
import { humanise, number } from "../ui/words.ts";
import { Destination } from "./destination.tsx";

function whereToAct({ kind, connection }: Alert): string {
  const pages: Record<AlertKind, string> = {
    ageing_case: withQuery("/queue", { connection }),
    drift: "/drift",
    failing_credential: `/connections/${connection}`,
    open_breaker: `/connections/${connection}`,
  };
  return pages[kind];
}

export function AlertsPage() {
  const [{ cursor }] = useFilters();
  const alerts = useApi("listAlerts", { cursor, limit: 50 }, occasionally);
  return (
    <Page title="Alerts" about="Ageing cases, drift, failing credentials and open breakers, grouped by connection.">
      <Loaded query={useReconcilerHealth()}>{(health) => <Figures of={healthReadings(health)} />}</Loaded>
      <Destination />
      <Loaded query={alerts}>
        {({ items }) => (
          <Table
            label="Alerts"
            rows={items}
            rowKey={({ id }) => id}
            href={whereToAct}
            columns={{
              Alert: ({ kind }) => humanise(kind),
              Connection: ({ connection }) => connection,
              Tools: ({ tools }) => tools.join(", ") || undefined,
              Delivery: ({ state }) => <State of={state} />,
              Failure: ({ failure }) => failure,
              Count: (alert) => number(alert.count),
              Raised: ({ raisedAt }) => <Relative at={raisedAt} />,
            }}
            right={["Count", "Raised"]}
            empty={<Empty title="No alerts in the last 30 days" />}
          />
        )}
      </Loaded>
      <Pager next={alerts.data?.nextCursor} />
    </Page>
  );
}
