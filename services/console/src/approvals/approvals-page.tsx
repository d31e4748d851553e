import { live, useApi } from "../api/queries.ts";
import { useFilters } from "../ui/address.ts";
import { TierBadge } from "../ui/badge.tsx";
import { Pager } from "../ui/filters.tsx";
import { OperationLink, OperationsLink } from "../ui/links.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { Disclosure, JsonView } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { ApprovalActions } from "./approval-actions.tsx";

export function ApprovalsPage() {
  const [{ cursor }] = useFilters();
  const approvals = useApi("listApprovals", { cursor, limit: 20 }, live);
  return (
    <Page title="Approvals" about="Critical writes that are held until a member of staff agrees, oldest first.">
      <Loaded query={approvals}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="Nothing awaits approval">
              A call to a critical tool is held here once its subject has confirmed it.
            </Empty>
          ) : (
            items.map((held) => (
              <div key={held.operationId} data-row tabIndex={-1}>
                <Card title={held.tool} actions={<ApprovalActions held={held} />}>
                  <div className="halves">
                    <Facts
                      of={{
                        Operation: <OperationLink id={held.operationId} />,
                        Tier: <TierBadge tier={held.tier} />,
                        Subject: held.subject && <OperationsLink by="subject" value={held.subject} />,
                        Asked: <Relative at={held.createdAt} />,
                        Expires: <Relative at={held.approval.expiresAt} />,
                      }}
                    />
                    <div className="stack">
                      <JsonView value={held.arguments} />
                      {Object.keys(held.lookups).length > 0 && (
                        <Disclosure summary="Lookups">
                          <JsonView value={held.lookups} />
                        </Disclosure>
                      )}
                    </div>
                  </div>
                </Card>
              </div>
            ))
          )
        }
      </Loaded>
      <Pager next={approvals.data?.nextCursor} />
    </Page>
  );
}
