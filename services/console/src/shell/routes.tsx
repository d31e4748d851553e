import { lazy } from "react";
import { Link, Redirect, Route, Switch } from "wouter";
import { ActivityPage } from "../activity/activity-page.tsx";
import { AlertsPage } from "../alerts/alerts-page.tsx";
import { ApprovalsPage } from "../approvals/approvals-page.tsx";
import { ConnectionPage } from "../connections/connection-page.tsx";
import { ConnectionsPage } from "../connections/connections-page.tsx";
import { RemoteToolPage } from "../connections/remote-tool-page.tsx";
import { MismatchesPage } from "../operations/mismatches-page.tsx";
import { OperationPage } from "../operations/operation-page.tsx";
import { OperationsPage } from "../operations/operations-page.tsx";
import { ImportPage } from "../queue/import-page.tsx";
import { QueuePage } from "../queue/queue-page.tsx";
import { DataPage } from "../settings/data-page.tsx";
import { KeysPage } from "../settings/keys-page.tsx";
import { LimitsPage } from "../settings/limits-page.tsx";
import { PeoplePage } from "../settings/people-page.tsx";
import { DriftPage } from "../tools/drift-page.tsx";
import { DryRunPage } from "../tools/dry-run-page.tsx";
import { ToolPage } from "../tools/tool-page.tsx";
import { ToolsPage } from "../tools/tools-page.tsx";
import { VersionPage } from "../tools/version-page.tsx";
import { IntegrityPage } from "../trail/integrity-page.tsx";
import { TrailPage } from "../trail/trail-page.tsx";
import { WhyPage } from "../trail/why-page.tsx";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

// The two editors bring a YAML parser, which on-call need not wait for.
const ConnectionEditorPage = lazy(() => import("../connections/connection-editor-page.tsx"));
const MappingEditorPage = lazy(() => import("../mapping/mapping-editor-page.tsx"));

export function Routes() {
  return (
    <Switch>
      <Route path="/queue" component={QueuePage} />
      <Route path="/queue/import" component={ImportPage} />
      <Route path="/approvals" component={ApprovalsPage} />
      <Route path="/operations" component={OperationsPage} />
      <Route path="/operations/mismatches" component={MismatchesPage} />
      <Route path="/operations/:id">{({ id }) => <OperationPage id={id} />}</Route>
      <Route path="/activity" component={ActivityPage} />
      <Route path="/alerts" component={AlertsPage} />
      <Route path="/connections" component={ConnectionsPage} />
      <Route path="/connections/_new">{() => <ConnectionEditorPage />}</Route>
      <Route path="/connections/:name">{({ name }) => <ConnectionPage name={name} />}</Route>
      <Route path="/connections/:name/edit">{({ name }) => <ConnectionEditorPage name={name} />}</Route>
      <Route path="/connections/:name/tool">{({ name }) => <RemoteToolPage connection={name} />}</Route>
      <Route path="/tools" component={ToolsPage} />
      <Route path="/tools/_new">{() => <MappingEditorPage />}</Route>
      <Route path="/tools/:tool">{({ tool }) => <ToolPage tool={tool} />}</Route>
      <Route path="/tools/:tool/edit">{({ tool }) => <MappingEditorPage tool={tool} />}</Route>
      <Route path="/tools/:tool/dry-run">{({ tool }) => <DryRunPage tool={tool} />}</Route>
      <Route path="/versions/:id">{({ id }) => <VersionPage id={id} />}</Route>
      <Route path="/drift" component={DriftPage} />
      <Route path="/trail" component={TrailPage} />
      <Route path="/trail/integrity" component={IntegrityPage} />
      <Route path="/trail/why/:id">{({ id }) => <WhyPage id={id} />}</Route>
      <Route path="/settings" component={PeoplePage} />
      <Route path="/settings/keys" component={KeysPage} />
      <Route path="/settings/limits" component={LimitsPage} />
      <Route path="/settings/data" component={DataPage} />
      <Route path="/">
        <Redirect to="/queue" replace />
      </Route>
      <Route>
        <Page title="Page not found">
          <Empty title="Nothing has this address">
            <Link href="/queue">Go to the queue</Link>
          </Empty>
        </Page>
      </Route>
    </Switch>
  );
}
