import { eachItem } from "@onceward/client";
import type { OutputOf } from "@onceward/contracts";
import { useState } from "react";
import { api } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { ActionButton, Button } from "../ui/button.tsx";
import { download } from "../ui/files.ts";
import { Card, Facts } from "../ui/page.tsx";
import { Notice, ProblemNotice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { Copyable } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { count, humanise, number } from "../ui/words.ts";
import { TrailFrame } from "./trail-page.tsx";

type Progress = OutputOf<"verifyTrail">;

export function IntegrityPage() {
  return (
    <TrailFrame>
      <div className="halves">
        <Verify />
        <TakeAway />
      </div>
    </TrailFrame>
  );
}

function Verify() {
  const { org } = useSession();
  const [progress, setProgress] = useState<Progress>();
  const verify = useAction(async () => {
    let reached: Progress | undefined;
    do {
      setProgress(reached);
      reached = await api.verifyTrail({ org, cursor: reached?.nextCursor });
    } while (reached.nextCursor);
    return reached;
  });
  const start = (
    <Button variant="primary" needs="verifyTrail" busy={verify.isPending} onClick={() => verify.mutate()}>
      Verify now
    </Button>
  );
  return (
    <Card title="Verify" actions={start}>
      <p className="muted">
        Checks every hash and signature, which shows a row that was edited, removed, reordered or cut off.
      </p>
      {verify.isPending && <progress aria-label="Rows checked" value={progress?.rows} max={progress?.of} />}
      {verify.error && <ProblemNotice error={verify.error} />}
      {verify.data && <Verdict {...verify.data} />}
    </Card>
  );
}

function Verdict({ state, rows, erased, removed, faultCount, faults, signedAt }: Progress) {
  return (
    <>
      {state === "intact" ? (
        <Notice tone="good" title="The trail is intact" />
      ) : (
        <Notice tone="bad" title={`The trail does not verify: ${count(faultCount, "fault")}`} />
      )}
      <Facts
        of={{
          "Rows checked": number(rows),
          Erased: number(erased),
          "Past retention": number(removed),
          "End signed": signedAt && <Moment at={signedAt} />,
        }}
      />
      <Table
        label="The first faults"
        rows={faults}
        rowKey={({ seq, code }) => `${seq} ${code}`}
        columns={{ Row: ({ seq }) => seq, Fault: ({ code }) => humanise(code), Detail: ({ detail }) => detail }}
      />
    </>
  );
}

function TakeAway() {
  const { org } = useSession();

  async function saveTrail(): Promise<void> {
    const lines: string[] = [];
    for await (const entry of eachItem((cursor) => api.exportTrail({ org, cursor })))
      lines.push(`${JSON.stringify(entry)}\n`);
    download(`${org}.jsonl`, lines, "application/jsonl");
  }

  async function saveCheckpoint(): Promise<void> {
    const checkpoint = await api.getCheckpoint({ org });
    download(`${org}-checkpoint-${checkpoint.seq}.json`, [JSON.stringify(checkpoint)], "application/json");
  }

  async function saveKeys(): Promise<void> {
    const { items } = await api.getTrailKeys({});
    download(
      "audit.pub",
      items.map(({ pem }) => pem),
      "application/x-pem-file",
    );
  }

  return (
    <Card title="Verify elsewhere">
      <p className="muted">
        Keep the public key and regular checkpoints away from the database: only they show that the whole trail was put
        back to an earlier state. For millions of rows, export with the command line.
      </p>
      <div className="row">
        <ActionButton needs="exportTrail" run={saveTrail}>
          Export the trail
        </ActionButton>
        <ActionButton needs="getCheckpoint" run={saveCheckpoint}>
          Save a checkpoint
        </ActionButton>
        <ActionButton needs="getTrailKeys" run={saveKeys}>
          Save the public key
        </ActionButton>
      </div>
      <div className="well">
        <Copyable value={`onceward audit verify --file ${org}.jsonl --public-key audit.pub`} />
      </div>
    </Card>
  );
}
