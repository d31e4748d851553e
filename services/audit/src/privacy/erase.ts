import { endpoints } from "@onceward/contracts";
import { sql } from "kysely";
import { fitPage, rowBytes } from "../chain/page-size.ts";
import { selectRows, trailOf } from "../chain/select-rows.ts";
import type { Trail } from "../trail.ts";
import { isGenuine, withoutPersonalData } from "./erasures.ts";

const rowsPerPass = 500;

/** Erases the next rows of the subject who has waited longest. */
export function eraseOnce({ db, keyring, log }: Trail): Promise<"more" | undefined> {
  return db.transaction().execute(async (trx) => {
    const order = await trx
      .selectFrom("erasures")
      .selectAll()
      .where("subject", "is not", null)
      .orderBy("until")
      .limit(1)
      .forUpdate()
      .executeTakeFirst();
    if (!order?.subject) return undefined;
    const { org, subject, fingerprint, until } = order;

    const genuine = isGenuine(keyring, { org, subject }, order);
    if (!genuine) log.error({ org }, "an order to erase was not sealed with the audit key, and is ignored");
    const found = !genuine
      ? []
      : await trailOf(trx, org)
          .select(["seq", rowBytes])
          .where("subject", "=", subject)
          // A call that was under way is dated after the erasure. Rows stored later were dealt with as they came.
          .where("at", "<=", new Date(until.getTime() + endpoints.call.timeoutMs))
          .where("seq", "<=", order.through_seq)
          .limit(rowsPerPass)
          .execute();

    const seqs = fitPage(found).map(({ seq }) => seq);
    const rows = await selectRows(trailOf(trx, org).where(sql<boolean>`seq = any(${seqs})`).orderBy("seq").forUpdate());
    const erased = rows.filter((row) => row.subject === subject).map((row) => withoutPersonalData(keyring, row));
    await sql`
      update trail set salt = null, subject = null, personal = null, erasure = signed.erasure
      from unnest(${erased.map(({ seq }) => seq)}::bigint[], ${erased.map(({ erasure }) => erasure)}::text[])
        as signed (seq, erasure)
      where trail.org = ${org} and trail.seq = signed.seq
    `.execute(trx);

    if (seqs.length === found.length && found.length < rowsPerPass) {
      await trx
        .updateTable("erasures")
        .set({ subject: null })
        .where((where) => where.and({ org, fingerprint, until }))
        .execute();
    }
    return "more";
  });
}
