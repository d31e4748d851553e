import { hash, randomUUID } from "node:crypto";
import type { Actor, RowEntry, TrailRow } from "@onceward/contracts";

/** An event as the trail stores it. `details` and `personal` are JSON text. */
export type Draft = {
  id: string;
  at: string;
  org: string;
  type: string;
  actor: Actor;
  tool?: string;
  connection?: string;
  mappingVersionId?: string;
  operationId?: string;
  details: string;
  subject?: string;
  personal?: string;
};

export type Row = Draft & { seq: number; hash: string; personalDigest?: string; salt?: string; erasure?: string };

export type Position = { seq: number; hash: string };

export const origin: Position = { seq: 0, hash: "0".repeat(64) };

export const sha256 = (text: string) => hash("sha256", text, "hex");

export const chainHash = (previous: string, event: string) => sha256(previous + event);

/** Makes the row that follows `previous`. */
export function link(previous: Position, draft: Draft): Row {
  const row: Row = { ...draft, seq: previous.seq + 1, hash: "" };
  if (draft.subject !== undefined || draft.personal !== undefined) {
    // Without a salt, the digest that outlives an erasure would confirm a guess at what was erased.
    row.salt = randomUUID();
    row.personalDigest = sha256(personalText(row) as string);
  }
  row.hash = chainHash(previous.hash, eventText(row));
  return row;
}

export function eventText(row: Row): string {
  const { org, seq, id, at, type, tool, connection, mappingVersionId, operationId, personalDigest } = row;
  const actor = { kind: row.actor.kind, id: row.actor.id, name: row.actor.name };
  const fields = { org, seq, id, at, type, actor, tool, connection, mappingVersionId, operationId, personalDigest };
  return endingWith(fields, "details", row.details);
}

export function personalText({ salt, subject, personal }: Row): string | undefined {
  if (salt === undefined && subject === undefined && personal === undefined) return undefined;
  const fields = { salt: salt ?? null, subject };
  return personal === undefined ? JSON.stringify(fields) : endingWith(fields, "data", personal);
}

/** The stored text goes last, where an edited value cannot pose as one of the other fields. */
const endingWith = (fields: object, name: string, json: string) =>
  `${JSON.stringify(fields).slice(0, -1)},"${name}":${json}}`;

export function toEntry(row: Row): RowEntry {
  const { seq, hash, erasure } = row;
  return { kind: "row", seq, event: eventText(row), hash, personal: personalText(row), erasure };
}

export function toTrailRow({ hash, salt, personalDigest, erasure, details, personal, ...fields }: Row): TrailRow {
  return {
    ...fields,
    details: parseObject(details),
    personal: personal === undefined ? undefined : parseObject(personal),
    erased: erasure !== undefined,
  };
}

/** Text that someone has tampered with reads as empty, so that it spoils no more than its own row. */
export function parseObject(json: string) {
  try {
    return Object(JSON.parse(json));
  } catch {
    return {};
  }
}
