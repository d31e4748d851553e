import { useApi } from "../api/queries.ts";
import { useFilters } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Pager } from "../ui/filters.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Code, shortId } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { OperationsFrame } from "./operations-page.tsx";

export function MismatchesPage() {
  const [{ cursor }] = useFilters();
  const claims = useApi("listMismatches", { cursor });
  return (
    <OperationsFrame>
      <Loaded query={claims}>
        {({ items }) => (
          <Table
            label="Unsupported claims"
            rows={items}
            rowKey={(claim) => claim.claimId}
            href={(claim) => `/operations/${claim.operationId}`}
            columns={{
              Operation: (claim) => <Code>{shortId(claim.operationId)}</Code>,
              "The agent claimed": (claim) => <State of={claim.outcome} />,
              "The receipt said": (claim) => <State of={claim.receiptState} />,
              Verdict: (claim) => <State of={claim.verdict} />,
              Caller: (claim) => claim.claimedBy.name,
              When: (claim) => <Moment at={claim.overturnedAt ?? claim.claimedAt} />,
            }}
            empty={
              <Empty title="No unsupported claims">
                One is listed when the agent states an outcome that its receipt does not bear out.
              </Empty>
            }
          />
        )}
      </Loaded>
      <Pager next={claims.data?.nextCursor} />
    </OperationsFrame>
  );
}
