import type { Handlers } from "@onceward/runtime";
import { checkSoon } from "../checks/check-soon.ts";
import type { Reconciler } from "../tables.ts";
import { caseEvent } from "../tracking/case-event.ts";
import { catchUp, refresh } from "../tracking/sweep.ts";
import { consultLedger } from "./consult-ledger.ts";
import { findCases, isEscalated, openAndMatching, toCaseSummary } from "./find-cases.ts";

export function queueHandlers(reconciler: Reconciler): Handlers {
  const { db, outbox } = reconciler;
  const catchUpWith = (org: string) => consultLedger((deadline) => catchUp(reconciler, org, deadline));

  return {
    async listCases(input) {
      const caughtUp = await catchUpWith(input.org);
      let page = await findCases(reconciler, input);
      // Someone who has just resolved a case must not find it still open.
      const dropSettled = async (deadline: number) => {
        const ids = page.items.map(({ operation_id }) => operation_id);
        if (await refresh(reconciler, ids, deadline)) page = await findCases(reconciler, input);
      };
      const current = caughtUp && (await consultLedger(dropSettled));
      return { items: page.items.map(toCaseSummary), nextCursor: page.nextCursor, current };
    },

    async countCases(filter) {
      const current = await catchUpWith(filter.org);
      const rows = await db
        .selectFrom("cases")
        .select(({ fn, cast }) => [
          "connection",
          "cause",
          cast<number>(fn.countAll(), "integer").as("open"),
          cast<number>(fn.countAll().filterWhere(isEscalated), "integer").as("escalated"),
          cast<number>(fn.countAll().filterWhere("owner", "is", null), "integer").as("unowned"),
          fn.min("opened_at").$castTo<Date>().as("oldest"),
        ])
        .where(openAndMatching(filter))
        .groupBy(["connection", "cause"])
        .orderBy("oldest")
        .execute();
      const groups = rows.map(({ oldest, ...group }) => ({ ...group, oldestOpenedAt: oldest.toISOString() }));
      return { open: groups.reduce((sum, { open }) => sum + open, 0), groups, current };
    },

    async recheckCases({ ids, ...filter }, { actor }) {
      await catchUpWith(filter.org);
      const matching = openAndMatching(filter);
      return outbox.transaction(async (trx, emit) => {
        const scheduled = await checkSoon(trx, (cases) =>
          ids ? cases.and([matching(cases), cases("operation_id", "in", ids)]) : matching(cases),
        );
        for (const row of scheduled) emit(caseEvent("case.recheck_requested", row, {}, actor));
        return { scheduled: scheduled.length };
      });
    },
  };
}
