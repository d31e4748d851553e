import type { Attempt, CaseDetail, Evidence, Receipt } from "@onceward/contracts";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { escalations } from "../queue/escalations.ts";
import { State, toneOf } from "../ui/badge.tsx";
import { Code, Disclosure, JsonView, Muted, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { count, humanise, milliseconds } from "../ui/words.ts";

type Entry = { at: string; title: string; state?: string; aside?: (string | false | undefined)[]; body?: ReactNode };
type Step = Receipt["steps"][number];

const sources: Record<Evidence["source"], string> = {
  reply: "Reply",
  late_reply: "Late reply",
  read_back: "Read-back",
  event: "Provider's event",
  person: "Ruling",
};

const quoted = (text: string | undefined) =>
  text && (
    <blockquote>
      <Text>{text}</Text>
    </blockquote>
  );

function beginning({ createdAt: at, decision, arguments: args, lookups }: Receipt): Entry[] {
  const decided = (
    <>
      <p>
        Under <Link href={`/versions/${decision.mappingVersionId}`}>mapping version {decision.mappingVersion}</Link>, it
        passed: <Text>{decision.checks.join(", ")}</Text>
      </p>
      {Object.keys(lookups).length > 0 && (
        <Disclosure summary="Lookups">
          <JsonView value={lookups} />
        </Disclosure>
      )}
    </>
  );
  return [
    { at, title: "Decision", state: "allowed", aside: [`called by ${decision.caller.name}`], body: decided },
    { at, title: "Intent recorded", body: <JsonView value={args} /> },
  ];
}

function attemptEntry(step: Step, { startedAt, endedAt, outcome, cause, httpStatus }: Attempt, index: number): Entry {
  const took = endedAt && milliseconds(Date.parse(endedAt) - Date.parse(startedAt));
  const request = step.request !== undefined && index === 0 && (
    <Disclosure summary="Request">
      <Code>{step.endpoint}</Code>
      <JsonView value={step.request} />
    </Disclosure>
  );
  const aside = [cause && humanise(cause), httpStatus !== undefined && `HTTP ${httpStatus}`, took];
  return { at: startedAt, title: `Attempt ${index + 1}`, state: outcome, aside, body: request };
}

function evidenceEntry({ at, source, finding, reason, note, by, times = 1 }: Evidence): Entry {
  const aside = [reason && humanise(reason), times > 1 && `${times} times in a row`, by && `by ${by.name}`];
  return { at, title: sources[source], state: finding, aside, body: quoted(note) };
}

function stepEntries({ steps }: Receipt): Entry[] {
  return steps.flatMap((step) => {
    const entries = [
      ...step.attempts.map((each, index) => attemptEntry(step, each, index)),
      ...step.evidence.map(evidenceEntry),
    ];
    return steps.length > 1 ? entries.map((entry) => ({ ...entry, title: `${step.name}: ${entry.title}` })) : entries;
  });
}

function staffEntries({ approval, closed }: Receipt): (Entry | undefined)[] {
  const answeredAt = approval?.state === "expired" ? approval.expiresAt : approval?.at;
  return [
    approval && answeredAt
      ? {
          at: answeredAt,
          title: "Approval",
          state: approval.state,
          aside: [approval.by?.name],
          body: quoted(approval.note),
        }
      : undefined,
    closed && { at: closed.at, title: "Left partial", aside: [`by ${closed.by.name}`], body: quoted(closed.note) },
  ];
}

function toldEntries({ told }: Receipt): Entry[] {
  return told.map(({ at, state, say, duplicate }) => ({
    at,
    title: "The agent was told",
    state,
    aside: [duplicate && "it repeated the call"],
    body: quoted(say),
  }));
}

function caseEntries({ closedAt, escalation, notes, checks }: CaseDetail): (Entry | undefined)[] {
  return [
    escalation && { at: escalation.at, title: "Escalated", aside: [escalations[escalation.reason].name] },
    ...notes.map(({ at, by, text }) => ({ at, title: "Note", aside: [`by ${by.name}`], body: quoted(text) })),
    closedAt ? { at: closedAt, title: "Case closed", aside: [`after ${count(checks, "check")}`] } : undefined,
  ];
}

function Entries({ of }: { of: (Entry | undefined)[] }) {
  const entries = of
    .filter((entry) => entry !== undefined)
    .sort((one, other) => Date.parse(one.at) - Date.parse(other.at));
  return (
    <ol className="timeline">
      {entries.map(({ at, title, state, aside = [], body }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: entries have no id, and two can share a time and a title.
        <li key={index} className={toneOf(state ?? "")}>
          <div className="row">
            <strong>
              <Text>{title}</Text>
            </strong>
            {state && <State of={state} />}
            <Muted>{aside.filter(Boolean).join(" · ")}</Muted>
            <Moment at={at} />
          </div>
          {body}
        </li>
      ))}
    </ol>
  );
}

export function Timeline({ receipt, itsCase }: { receipt: Receipt; itsCase: CaseDetail | undefined }) {
  const ofReceipt = [beginning, staffEntries, stepEntries, toldEntries].flatMap((entriesOf) => entriesOf(receipt));
  return <Entries of={[...ofReceipt, ...(itsCase ? caseEntries(itsCase) : [])]} />;
}

/** Only what bears on the outcome. */
export function EvidenceList({ receipt }: { receipt: Receipt }) {
  return <Entries of={stepEntries(receipt).map((entry) => ({ ...entry, body: undefined }))} />;
}
