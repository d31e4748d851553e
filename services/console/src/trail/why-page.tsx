import type { OutputOf } from "@onceward/contracts";
import { Link } from "wouter";
import { useApi } from "../api/queries.ts";
import { TierBadge } from "../ui/badge.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Loaded, Notice } from "../ui/states.tsx";
import { Disclosure, Muted } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { humanise } from "../ui/words.ts";
import { RowDetails } from "./row-details.tsx";

export function WhyPage({ id }: { id: string }) {
  return (
    <Page
      title="Why could the agent do this?"
      back={["Audit trail", "/trail"]}
      about="All of this comes from the trail."
    >
      <Loaded query={useApi("explainCall", { id })}>{(explanation) => <Explanation {...explanation} />}</Loaded>
    </Page>
  );
}

function Explanation({ summary, call, mapping, keyCreated, decisions }: OutputOf<"explainCall">) {
  return (
    <>
      <Notice>{summary}</Notice>
      <div className="halves">
        <div className="stack">
          <Card title="Who allowed the tool">
            {mapping ? (
              <Facts
                of={{
                  Mapping: <Link href={`/versions/${mapping.versionId}`}>Version {mapping.version}</Link>,
                  "Confirmed by": mapping.confirmedBy.name,
                  Confirmed: <Moment at={mapping.confirmedAt} />,
                  "At the tier": <TierBadge tier={mapping.tier} />,
                  "Proposed tier": mapping.proposedTier && <TierBadge tier={mapping.proposedTier} />,
                  "Row of the trail": mapping.seq,
                }}
              />
            ) : (
              <Muted>Nobody: the call was refused before any mapping applied.</Muted>
            )}
          </Card>
          <Card title="Who let the caller in">
            <Facts
              of={{
                Caller: call.actor.name,
                "Key made by": keyCreated?.actor.name,
                Made: keyCreated && <Moment at={keyCreated.at} />,
              }}
            />
          </Card>
          <Card title="What staff decided">
            {decisions.length === 0 && <Muted>No person has decided anything about this call.</Muted>}
            {decisions.map((row) => (
              <Disclosure
                key={row.seq}
                summary={`${humanise(String(row.details.change ?? row.type))}, by ${row.actor.name}`}
              >
                <RowDetails row={row} />
              </Disclosure>
            ))}
          </Card>
        </div>
        <Card title="The call">
          <RowDetails row={call} />
        </Card>
      </div>
    </>
  );
}
