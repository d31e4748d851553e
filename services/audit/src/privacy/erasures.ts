import { sql } from "kysely";
import type { Head } from "../chain/heads.ts";
import type { Keyring } from "../chain/keyring.ts";
import { eventText, parseObject, personalText, type Row, sha256 } from "../chain/row.ts";
import { statements } from "../chain/statements.ts";
import type { Db } from "../tables.ts";

type Named = { org: string; subject: string };
type RowOfSubject = Row & Named;

const fingerprinted = ({ org, subject }: Named) => ["subject", org, subject];

/** An order to erase is sealed, so that writing to the database is not enough to give one. */
const sealed = ({ org, subject }: Named, until: Date) => ["erasure", org, subject, until.getTime()];

export const isGenuine = (keyring: Keyring, named: Named, { until, seal }: { until: Date; seal: string }) =>
  keyring.seals(sealed(named, until)).includes(seal);

const hasSubject = (row: Row): row is RowOfSubject => row.subject !== undefined;

export const isUntouched = (row: Row) => sha256(personalText(row) ?? "") === row.personalDigest;

/** Personal data that no longer matches its digest goes too, but unsigned, so the tampering stays in view. */
export function withoutPersonalData(keyring: Keyring, row: Row): Row {
  const erasure = isUntouched(row) ? keyring.sign(statements.erasure(eventText(row))) : undefined;
  return { ...row, salt: undefined, subject: undefined, personal: undefined, erasure };
}

/** Turns each `subject.erased` among new rows into work for `eraseOnce`. */
export async function recordErasures(trx: Db, keyring: Keyring, rows: Row[], heads: Head[]): Promise<void> {
  for (const row of rows.filter(({ type }) => type === "subject.erased").filter(hasSubject)) {
    const { org, subject, seq } = row;
    const until = new Date(row.at);
    const fingerprint = keyring.seal(fingerprinted(row));
    await trx
      .insertInto("erasures")
      .values({ org, fingerprint, until, through_seq: seq, seal: keyring.seal(sealed(row, until)), subject })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    const head = heads.find((head) => head.org === org) as Head;
    head.erasedUntilMs = Math.max(head.erasedUntilMs, until.getTime());
    await trx
      .updateTable("heads")
      .set({ erased_until: new Date(head.erasedUntilMs) })
      .where("org", "=", org)
      .execute();
  }
}

/** Strips new rows about something that began before their subject was erased, ahead of their ever being written. */
export async function eraseLateRows(trx: Db, keyring: Keyring, rows: Row[], heads: Head[]): Promise<Row[]> {
  const erasedUntil = new Map(heads.map(({ org, erasedUntilMs }) => [org, erasedUntilMs]));
  const suspects = rows.filter(hasSubject).filter((row) => {
    const untilMs = erasedUntil.get(row.org);
    return untilMs && beganAtMs(row) <= untilMs;
  });
  if (suspects.length === 0) return rows;

  const fingerprints = new Map<Row, string[]>(suspects.map((row) => [row, keyring.seals(fingerprinted(row))]));
  const erasures = await trx
    .selectFrom("erasures")
    .select(["fingerprint", "until", "seal"])
    .where("org", "in", [...new Set(suspects.map(({ org }) => org))])
    .where(sql<boolean>`fingerprint = any(${[...fingerprints.values()].flat()})`)
    .orderBy("until")
    .execute();
  const latest = new Map(erasures.map((erasure) => [erasure.fingerprint, erasure]));
  const isLate = (row: Row) =>
    fingerprints.get(row)?.some((fingerprint) => {
      const erasure = latest.get(fingerprint);
      return erasure && beganAtMs(row) <= erasure.until.getTime() && isGenuine(keyring, row as RowOfSubject, erasure);
    });
  return rows.map((row) => (isLate(row) ? withoutPersonalData(keyring, row) : row));
}

/** A call's event is dated at its answer. */
function beganAtMs({ at, details }: Row): number {
  return Date.parse(at) - (Number(parseObject(details).durationMs) || 0);
}
