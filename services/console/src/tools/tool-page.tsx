import { Link, useLocation } from "wouter";
import { api, hasStatus } from "../api/client.ts";
import { type ItemOf, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters, withQuery } from "../ui/address.ts";
import { State, TierBadge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Diff } from "../ui/diff.tsx";
import { Pager } from "../ui/filters.tsx";
import { toolPath } from "../ui/links.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Empty, Loaded, Notice } from "../ui/states.tsx";
import { Disclosure, Muted } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { count } from "../ui/words.ts";
import { describeOutcome } from "./describe-outcome.ts";
import { MappingFacts } from "./mapping-facts.tsx";
import { PauseButton, PauseNotices } from "./pauses.tsx";

export function ToolPage({ tool }: { tool: string }) {
  const mapped = useApi("getMapping", { tool });
  const isUnmapped = hasStatus(mapped.error, 404);
  const current = isUnmapped ? undefined : mapped.data;
  const links = ["Activity", "Operations", "Trail"].map((page) => (
    <Link key={page} href={withQuery(`/${page.toLowerCase()}`, { tool })}>
      {page}
    </Link>
  ));
  return (
    <Page
      title={tool}
      back={["Tools", "/tools"]}
      badges={current && <State of={current.status} />}
      about={current?.mapping.description}
      actions={current && <Actions mapped={current} />}
    >
      {current && <PauseNotices tool={tool} connection={current.mapping.connection} />}
      {current?.status === "suspended" && (
        <Notice tone="bad" title="Suspended" action={<Button href="/drift">Review the drift</Button>}>
          Its definition is no longer the one that was pinned, so the model cannot use it.
        </Notice>
      )}
      <div className="halves">
        <Card title="Mapping" actions={links}>
          {isUnmapped ? (
            <Empty title="This tool is not mapped">The model cannot use it.</Empty>
          ) : (
            <Loaded query={mapped}>{(version) => <MappingFacts version={version} />}</Loaded>
          )}
        </Card>
        <Versions tool={tool} current={current?.version} />
      </div>
    </Page>
  );
}

function Actions({ mapped: { tool, mapping } }: { mapped: ItemOf<"listMappings"> }) {
  const { org } = useSession();
  const [, navigate] = useLocation();
  return (
    <>
      <DialogButton
        needs="deleteMapping"
        label="Unmap"
        title={`Unmap ${tool}`}
        confirm="Unmap"
        danger
        run={() => api.deleteMapping({ org, tool }).then(() => navigate("/tools"))}
        done={`${tool} is unmapped.`}
      >
        <p>The model loses it from the next call on. Its history stays, and its open cases are still reconciled.</p>
      </DialogButton>
      {mapping.tier !== "read" && <PauseButton tool={tool} />}
      <Button needs="dryRunCall" href={`${toolPath(tool)}/dry-run`}>
        Dry run
      </Button>
      <Button needs="putMapping" variant="primary" href={`${toolPath(tool)}/edit`}>
        Edit
      </Button>
    </>
  );
}

function Versions({ tool, current }: { tool: string; current: number | undefined }) {
  const { org } = useSession();
  const [{ cursor }] = useFilters();
  const versions = useApi("listMappingVersions", { tool, cursor, limit: 20 });
  return (
    <Card title="Versions">
      <Loaded query={versions}>
        {({ items }) => (
          <ol className="timeline">
            {items.map(({ id, version, mapping, confirmedBy, confirmedAt, diff }) => (
              <li key={id} className={version === current ? "good" : "neutral"}>
                <div className="row">
                  <Link href={`/versions/${id}`}>Version {version}</Link>
                  <TierBadge tier={mapping.tier} />
                  <Muted>{`by ${confirmedBy.name}`}</Muted>
                  {version !== current && (
                    <DialogButton
                      needs="rollBackMapping"
                      variant="quiet"
                      label="Restore"
                      title={`Restore version ${version} of ${tool}`}
                      confirm="Restore"
                      run={() => api.rollBackMapping({ org, tool, version })}
                      done={describeOutcome}
                    >
                      <p>Its mapping is confirmed again in your name, as a new version, at the tier {mapping.tier}.</p>
                    </DialogButton>
                  )}
                  <Relative at={confirmedAt} />
                </div>
                {version > 1 && diff.length > 0 && (
                  <Disclosure summary={count(diff.length, "change")}>
                    <Diff of={diff} />
                  </Disclosure>
                )}
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      <Pager next={versions.data?.nextCursor} />
    </Card>
  );
}
