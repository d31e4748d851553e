import { sql } from "kysely";
import type { Head } from "../chain/heads.ts";
import { type Draft, link, type Row } from "../chain/row.ts";
import { eraseLateRows, recordErasures } from "../privacy/erasures.ts";
import { countCalls } from "../statistics/rollups.ts";
import type { Db } from "../tables.ts";
import type { Trail } from "../trail.ts";
import { ownDraft } from "./draft.ts";
import { insertRows } from "./insert-rows.ts";

/** Adds to their organisations' chains the drafts that are not there yet, in one transaction. */
export async function append({ db, heads, keyring, log }: Trail, drafts: Draft[]): Promise<void> {
  if (drafts.length === 0) return;
  const moved = await db.transaction().execute(async (trx) => {
    const locked = await heads.lock(trx, [...new Set(drafts.map(({ org }) => org))]);
    const rows = extend(locked, [...locked.flatMap(reportFault), ...(await withoutStored(trx, drafts))]);
    if (rows.length === 0) return [];
    await recordErasures(trx, keyring, rows, locked);
    await insertRows(trx, await eraseLateRows(trx, keyring, rows, locked));
    await countCalls(trx, rows);
    await heads.move(trx, locked);
    return locked;
  });
  heads.remember(moved);
  for (const { org, fault } of moved) if (fault) log.error({ org, fault }, "a trail was tampered with");
}

/** The trail must go on, and a fresh seal must not make it look sound again. So the finding becomes a row. */
const reportFault = ({ org, fault }: Head) => (fault ? [ownDraft(org, "trail.broken", { fault })] : []);

/** Moves each head along as it goes. */
function extend(heads: Head[], drafts: Draft[]): Row[] {
  const byOrg = new Map(heads.map((head) => [head.org, head]));
  return drafts.map((draft) => {
    const head = byOrg.get(draft.org) as Head;
    const row = link(head, draft);
    head.seq = row.seq;
    head.hash = row.hash;
    return row;
  });
}

async function withoutStored(trx: Db, drafts: Draft[]): Promise<Draft[]> {
  const ids = drafts.map(({ id }) => id).join();
  const { rows } = await sql<{ id: string }>`
    select id from trail where id = any(string_to_array(${ids}, ',')::uuid[])
  `.execute(trx);
  const seen = new Set(rows.map(({ id }) => id));
  return drafts.filter(({ id }) => !seen.has(id) && seen.add(id));
}
