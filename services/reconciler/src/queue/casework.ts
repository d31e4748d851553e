import { type CaseDetail, Problem } from "@onceward/contracts";
import { type Handlers, newId } from "@onceward/runtime";
import { sql } from "kysely";
import type { Reconciler } from "../tables.ts";
import { caseEvent } from "../tracking/case-event.ts";
import { track } from "../tracking/track.ts";
import { consultLedger } from "./consult-ledger.ts";
import { type OpenedCase, toCaseSummary } from "./find-cases.ts";

const maxNotes = 200;

/** Reading, assigning and annotating one case. */
export function caseworkHandlers(reconciler: Reconciler): Handlers {
  const { db, bus, outbox } = reconciler;

  async function learnOf(org: string, id: string, deadline?: number) {
    const summaries = await bus.request("getSummaries", { ids: [id] }, { deadline });
    const own = summaries.filter((summary) => summary.org === org);
    await track(reconciler, own);
    return own[0];
  }

  async function findCase(org: string, id: string): Promise<OpenedCase> {
    const row = await db
      .selectFrom("cases")
      .selectAll()
      .where("org", "=", org)
      .where("operation_id", "=", id)
      .where("opened_at", "<=", sql<Date>`now()`)
      .$castTo<OpenedCase>()
      .executeTakeFirst();
    if (!row) throw new Problem(404, "case_not_found", `No case was opened for the operation ${id}.`);
    return row;
  }

  async function currentCase(org: string, id: string): Promise<OpenedCase> {
    await consultLedger((deadline) => learnOf(org, id, deadline));
    return findCase(org, id);
  }

  async function withNotes(row: OpenedCase): Promise<CaseDetail> {
    const notes = await db
      .selectFrom("notes")
      .selectAll()
      .where("operation_id", "=", row.operation_id)
      .orderBy("id")
      .execute();
    return {
      ...toCaseSummary(row),
      notes: notes.map(({ id, created_at, author, text }) => ({ id, at: created_at.toISOString(), by: author, text })),
    };
  }

  return {
    getCase: async ({ org, id }) => withNotes(await currentCase(org, id)),

    async assignCase({ org, id, owner: named }, { actor }) {
      const row = await currentCase(org, id);
      const owner = named === undefined ? actor.name : named;
      await outbox.transaction(async (trx, emit) => {
        await trx.updateTable("cases").set({ owner }).where("operation_id", "=", id).execute();
        emit(caseEvent("case.assigned", row, { owner }, actor));
      });
      return withNotes({ ...row, owner });
    },

    async addCaseNote({ org, id, text }, { actor }) {
      const row = await currentCase(org, id);
      if ((await withNotes(row)).notes.length >= maxNotes) {
        throw new Problem(409, "too_many_notes", `A case holds at most ${maxNotes} notes.`);
      }
      // A note is erased with its subject, whom a closed case has forgotten.
      const subject = row.closed_at ? (await learnOf(org, id))?.subject : (row.subject ?? undefined);
      await outbox.transaction(async (trx, emit) => {
        const note = { id: newId(), operation_id: id, org, subject, author: JSON.stringify(actor), text };
        await trx.insertInto("notes").values(note).execute();
        emit({ ...caseEvent("case.noted", row, { noteId: note.id }, actor), subject, personal: { note: text } });
      });
      return withNotes(row);
    },
  };
}
