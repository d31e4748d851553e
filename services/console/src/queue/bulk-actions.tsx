import type { OutputOf } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { ActionButton } from "../ui/button.tsx";
import { download } from "../ui/files.ts";
import { count, number } from "../ui/words.ts";
import type { QueueFilter } from "./queue-page.tsx";

type RecheckProps = { filter: QueueFilter; ids: string[]; matching: number | undefined };

export function RecheckButton({ filter, ids, matching }: RecheckProps) {
  const { org } = useSession();
  const isSelection = ids.length > 0;
  return (
    <ActionButton
      needs="recheckCases"
      why={matching === 0 && "There is no open case to check."}
      run={() => api.recheckCases(isSelection ? { org, ids } : { org, ...filter })}
      done={({ scheduled }) => `${count(scheduled, "case")} will be checked again, within the connection's limits.`}
    >
      Check {isSelection ? `${ids.length} selected` : `all ${matching ? number(matching) : ""}`} again
    </ActionButton>
  );
}

export function TakeButton({ ids }: { ids: string[] }) {
  const { org } = useSession();
  return (
    <ActionButton
      needs="assignCase"
      run={() => Promise.all(ids.map((id) => api.assignCase({ org, id })))}
      done={(taken) => `You own ${count(taken.length, "more case")}.`}
    >
      Take {ids.length} selected
    </ActionButton>
  );
}

async function exportCases(org: string, filter: QueueFilter): Promise<number> {
  const pages: OutputOf<"exportCases">[] = [];
  do pages.push(await api.exportCases({ org, ...filter, cursor: pages.at(-1)?.nextCursor }));
  while (pages.at(-1)?.nextCursor);
  const name = [org, filter.connection, "cases", new Date().toISOString().slice(0, 10)].filter(Boolean).join("-");
  download(
    `${name}.csv`,
    pages.map(({ csv }) => csv),
    "text/csv",
  );
  return pages.reduce((sum, { rows }) => sum + rows, 0);
}

export function ExportButton({ filter }: { filter: QueueFilter }) {
  const { org } = useSession();
  return (
    <ActionButton
      needs="exportCases"
      run={() => exportCases(org, filter)}
      done={(rows) =>
        `Exported ${count(rows, "case")}. The file holds personal data. Ask for took_effect and evidence.`
      }
    >
      Export CSV
    </ActionButton>
  );
}
