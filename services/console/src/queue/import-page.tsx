import { type ImportedRow, importLimits, importProblems, type OutputOf } from "@onceward/contracts";
import { useState } from "react";
import { api } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { useFilters } from "../ui/address.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Input } from "../ui/fields.tsx";
import { readText } from "../ui/files.ts";
import { FilterBar, Pager, SelectFilter, usePageOf } from "../ui/filters.tsx";
import { OperationLink } from "../ui/links.tsx";
import { Card, Figures, Page } from "../ui/page.tsx";
import { Empty, Loading, Notice, ProblemNotice } from "../ui/states.tsx";
import { Table } from "../ui/table.tsx";
import { count, humanise, number } from "../ui/words.ts";

// No character takes more than three bytes for each of its UTF-16 units.
const maxFileBytes = 3 * importLimits.characters;

export function ImportPage() {
  const { org } = useSession();
  const [, change] = useFilters();
  const [fileName, setFileName] = useState<string>();
  const dryRun = useAction(async (file: File) => {
    if (file.size > maxFileBytes) throw new Error(`${file.name} is too large. Split it into several files.`);
    const csv = await readText(file);
    return { csv, outcome: await api.importCaseAnswers({ org, csv, dryRun: true }) };
  });
  // What is applied is the very text that the dry run read, even if the file has changed since.
  const apply = useAction((csv: string) => api.importCaseAnswers({ org, csv, dryRun: false }));
  const outcome = apply.data ?? dryRun.data?.outcome;
  const error = apply.error ?? dryRun.error;

  function choose(input: HTMLInputElement): void {
    const [file] = input.files ?? [];
    if (!file) return;
    // So that choosing the same file again, once it is corrected, counts as a change.
    input.value = "";
    setFileName(file.name);
    change({ result: undefined }, { replace: true });
    apply.reset();
    dryRun.mutate(file);
  }

  return (
    <Page
      title="Import answers"
      back={["Queue", "/queue"]}
      about="Resolve many cases from an export that the customer has filled in."
    >
      <Card title={fileName ?? "The customer's file"}>
        <Input
          type="file"
          label="CSV file"
          hint="It needs the columns operation_id, evidence_version, took_effect (yes or no) and evidence. You see a dry run first."
          disabled={apply.isPending}
          onChange={({ target }) => choose(target)}
        />
      </Card>
      {error && <ProblemNotice error={error} />}
      {dryRun.isPending && <Loading />}
      {outcome && dryRun.data && (
        <Outcome {...outcome} busy={apply.isPending} onApply={() => apply.mutate(dryRun.data.csv)} />
      )}
    </Page>
  );
}

const isProblem = ({ result }: ImportedRow) => importProblems.includes(result);

function Outcome({
  dryRun,
  rows,
  busy,
  onApply,
}: OutputOf<"importCaseAnswers"> & { busy: boolean; onApply: () => void }) {
  const totals = new Map<ImportedRow["result"], number>();
  for (const { result } of rows) totals.set(result, (totals.get(result) ?? 0) + 1);
  const resolvable = (totals.get("would_resolve") ?? 0) + (totals.get("try_again") ?? 0);
  const problems = rows.filter(isProblem).length;
  const leftOver = problems > 0 ? `Rows that need your attention: ${number(problems)}. They are listed first.` : "";
  const applyButton = (
    <Button variant="primary" busy={busy} why={resolvable === 0 && "No row would resolve a case."} onClick={onApply}>
      Resolve {count(resolvable, "case")}
    </Button>
  );
  return (
    <>
      {dryRun ? (
        <Notice title="This is a dry run" action={applyButton}>
          {`Nothing has changed yet. Cases are resolved in your name, each with its row's evidence. ${leftOver}`}
        </Notice>
      ) : (
        <Notice
          tone={problems > 0 ? "warn" : "good"}
          title={`Resolved ${count(totals.get("resolved") ?? 0, "case")}`}
          action={resolvable > 0 ? applyButton : <Button href="/queue">Back to the queue</Button>}
        >
          {leftOver}
        </Notice>
      )}
      <Figures
        of={{
          Rows: number(rows.length),
          ...Object.fromEntries([...totals].map(([result, total]) => [humanise(result), number(total)])),
        }}
      />
      <FilterBar>
        <SelectFilter name="result" label="Result" options={[...totals.keys()].map((each) => [each, humanise(each)])} />
      </FilterBar>
      <Rows all={rows} />
    </>
  );
}

function Rows({ all }: { all: ImportedRow[] }) {
  const [{ result }] = useFilters();
  const matching = all.filter((row) => !result || row.result === result);
  const { rows, next } = usePageOf(
    matching.toSorted((one, other) => Number(isProblem(other)) - Number(isProblem(one))),
  );
  return (
    <>
      <Table
        label="Rows of the file"
        rows={rows}
        rowKey={({ row }) => row}
        columns={{
          Row: ({ row }) => row,
          Operation: ({ operationId }) => operationId && <OperationLink id={operationId} />,
          Result: (row) => <State of={row.result} />,
          Answer: ({ outcome }) => outcome && humanise(outcome),
          Evidence: (row) => row.evidence,
          Detail: (row) => row.detail,
        }}
        empty={<Empty title="No rows" />}
      />
      <Pager next={next} />
    </>
  );
}
