import { api } from "../api/client.ts";
import { type ItemOf, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Diff } from "../ui/diff.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Pager } from "../ui/filters.tsx";
import { ConnectionLink, toolPath } from "../ui/links.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Code } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { describeOutcome } from "./describe-outcome.ts";

export function DriftPage() {
  const [{ cursor }] = useFilters();
  const drift = useApi("listDrift", { cursor, limit: 20 });
  return (
    <Page title="Drift" about="Tools that are suspended because their server no longer matches what was pinned.">
      <Loaded query={drift}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No drift">Every mapped tool matches its server's latest listing.</Empty>
          ) : (
            // With the digest in the key, a further change closes any dialog that was opened on the earlier diff.
            items.map((each) => <Drift key={each.tool + each.digest} drift={each} />)
          )
        }
      </Loaded>
      <Pager next={drift.data?.nextCursor} />
    </Page>
  );
}

function Drift({ drift: { tool, digest, since, changes, rejected } }: { drift: ItemOf<"listDrift"> }) {
  const { org } = useSession();
  const actions = (
    <>
      <DialogButton
        needs="rejectDrift"
        label="Reject"
        title={`Reject the changes to ${tool}`}
        confirm="Reject"
        danger
        run={(form) => api.rejectDrift({ org, tool, digest, note: form.text("note") || undefined })}
        done="Rejected."
      >
        <p>The tool stays suspended until its server returns to what was pinned.</p>
        <TextArea name="note" label="Note (optional)" maxLength={2000} />
      </DialogButton>
      <Button needs="acceptDrift" href={withQuery(`${toolPath(tool)}/edit`, { digest })}>
        Edit and accept
      </Button>
      <DialogButton
        needs="acceptDrift"
        variant="primary"
        label="Accept"
        title={`Accept the changes to ${tool}`}
        confirm="Accept and resume"
        run={() => api.acceptDrift({ org, tool, digest })}
        done={describeOutcome}
      >
        <p>
          Exactly the changes that you saw are pinned, in your name. Unless the mapping has its own description, the
          model reads the server's.
        </p>
      </DialogButton>
    </>
  );
  return (
    <div data-row tabIndex={-1}>
      <Card title={tool} actions={actions}>
        {rejected && (
          <Notice tone="neutral" title={`Rejected by ${rejected.by.name}`}>
            {rejected.note}
          </Notice>
        )}
        {changes.map(({ kind, connection, remote, diff }) => (
          <div key={`${connection} ${remote}`} className="stack">
            <div className="row">
              <State of={kind} />
              <ConnectionLink name={connection} />
              {remote && <Code>{remote}</Code>}
              <span className="muted">
                suspended <Relative at={since} />
              </span>
            </div>
            <Diff of={diff} />
          </div>
        ))}
      </Card>
    </div>
  );
}
