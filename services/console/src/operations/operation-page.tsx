import type { CaseDetail, Receipt } from "@onceward/contracts";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, nullOn } from "../api/client.ts";
import { live, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { ApprovalActions } from "../approvals/approval-actions.tsx";
import { escalations } from "../queue/escalations.ts";
import { PauseButton, PauseNotices } from "../tools/pauses.tsx";
import { withQuery } from "../ui/address.ts";
import { State, TierBadge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { ConnectionLink, OperationLink, OperationsLink, ToolLink } from "../ui/links.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Copyable, JsonView, Muted, Text } from "../ui/text.tsx";
import { Relative } from "../ui/time.tsx";
import { humanise } from "../ui/words.ts";
import { CaseCard, NoteForm } from "./casework.tsx";
import { Remedies } from "./remedies.tsx";
import { Timeline } from "./timeline.tsx";

export function OperationPage({ id }: { id: string }) {
  const { org } = useSession();
  const receipt = useApi("getOperation", { id }, live);
  const itsCase = useQuery({
    queryKey: [org, "case", id],
    queryFn: () => api.getCase({ org, id }).catch(nullOn(404)),
    enabled: receipt.isSuccess,
    refetchInterval: live.everyMs,
  });
  const { data } = receipt;
  const badges = data && (
    <>
      <State of={data.state} />
      <TierBadge tier={data.tier} />
    </>
  );
  const actions = data && (
    <>
      <PauseButton tool={data.tool} />
      <Button href={`/trail/why/${id}`} needs="explainCall">
        Why could the agent do this?
      </Button>
    </>
  );
  return (
    <Page
      title={data?.tool ?? "Operation"}
      back={itsCase.data ? ["Queue", "/queue"] : ["Operations", "/operations"]}
      badges={badges}
      about={<Copyable value={id} />}
      actions={actions}
    >
      {itsCase.error && (
        <Notice tone="warn" title="Its case and notes could not be read">
          {itsCase.error.message}
        </Notice>
      )}
      <Loaded query={receipt}>{(found) => <Operation receipt={found} itsCase={itsCase.data ?? undefined} />}</Loaded>
    </Page>
  );
}

function Operation({ receipt, itsCase }: { receipt: Receipt; itsCase: CaseDetail | undefined }) {
  const escalation = receipt.unresolved && itsCase?.escalation && escalations[itsCase.escalation.reason];
  return (
    <>
      <PauseNotices tool={receipt.tool} connection={receipt.connection} />
      {escalation && (
        <Notice tone="warn" title={escalation.name}>
          {escalation.advice}
        </Notice>
      )}
      {receipt.approval?.state === "awaiting" && (
        <Notice title="Awaiting approval" action={<ApprovalActions held={receipt} />}>
          Nothing has been sent. The request expires <Relative at={receipt.approval.expiresAt} />.
        </Notice>
      )}
      <div className="columns">
        <div className="stack">
          <Card title="The agent may now say">
            <blockquote>
              <Text>{receipt.answer.say}</Text>
            </blockquote>
          </Card>
          <Card title="Timeline">
            <Timeline receipt={receipt} itsCase={itsCase} />
            {itsCase && <NoteForm id={receipt.operationId} />}
          </Card>
        </div>
        <div className="stack">
          <Remedies receipt={receipt} />
          {itsCase && <CaseCard itsCase={itsCase} />}
          <Progress receipt={receipt} />
          <Details receipt={receipt} />
          {receipt.data !== undefined && (
            <Card title="Result">
              <JsonView value={receipt.data} />
            </Card>
          )}
        </div>
      </div>
    </>
  );
}

function Progress({ receipt: { steps, items } }: { receipt: Receipt }) {
  const reported = Object.entries(items ?? {}).flatMap(([state, each]) =>
    each.map(({ id, reason }) => ({ name: id, state, reason })),
  );
  const parts = steps.length > 1 ? steps : reported;
  if (parts.length === 0) return null;
  const rows = parts.map(({ name, state, reason }) => [
    name,
    <>
      <State of={state} /> {reason && <Muted>{humanise(reason)}</Muted>}
    </>,
  ]);
  return (
    <Card title={steps.length > 1 ? "Steps" : "Items"}>
      <Facts of={Object.fromEntries(rows)} />
    </Card>
  );
}

function Details({ receipt }: { receipt: Receipt }) {
  const { operationId, subject, conversationId, reason, repeatOf, compensates, compensatedBy } = receipt;
  return (
    <Card title="Details" actions={<Link href={withQuery("/trail", { operationId })}>Audit trail</Link>}>
      <Facts
        of={{
          Tool: <ToolLink tool={receipt.tool} />,
          Connection: <ConnectionLink name={receipt.connection} />,
          Subject: subject && <OperationsLink by="subject" value={subject} />,
          Conversation: conversationId && <OperationsLink by="conversationId" value={conversationId} />,
          Reason: reason && humanise(reason),
          "Evidence version": receipt.evidenceVersion,
          "Repeat of": repeatOf && <OperationLink id={repeatOf} />,
          Compensates: compensates && <OperationLink id={compensates} />,
          "Compensated by": compensatedBy && <OperationLink id={compensatedBy} />,
        }}
      />
    </Card>
  );
}
