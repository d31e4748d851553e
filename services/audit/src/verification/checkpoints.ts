import { type Checkpoint, Problem } from "@onceward/contracts";
import { sql } from "kysely";
import type { Head } from "../chain/heads.ts";
import type { Keyring } from "../chain/keyring.ts";
import { statements } from "../chain/statements.ts";
import type { Trail } from "../trail.ts";

const orgsPerPass = 200;

export function signPosition<Kind extends "checkpoint" | "end">(keyring: Keyring, kind: Kind, head: Head) {
  const position = { kind, org: head.org, seq: head.seq, hash: head.hash, at: new Date().toISOString() };
  return { ...position, signature: keyring.sign(statements.position(position)) };
}

export async function readHead({ db, heads }: Trail, org: string): Promise<Head> {
  const [head] = (await heads.read(db, [org])) as [Head];
  // Creating an organisation is itself a row. Calling an empty trail intact would bless a typing mistake, or a purge.
  if (head.seq === 0 && !head.fault) throw new Problem(404, "not_found", `There is no trail for ${org}.`);
  return head;
}

export async function getCheckpoint(trail: Trail, org: string): Promise<Checkpoint> {
  const head = await readHead(trail, org);
  if (head.fault) throw new Problem(409, "tampered", `${head.fault}, so it will not be signed.`);
  return signPosition(trail.keyring, "checkpoint", head);
}

/** Signs each trail that has grown. The copy in the log is out of reach of whoever can change the database. */
export async function checkpointOnce({ db, heads, keyring, log }: Trail): Promise<"more" | undefined> {
  const { rows: grown } = await sql<{ org: string }>`
    update heads set checkpointed_seq = seq
    where org in (select org from heads where seq <> checkpointed_seq limit ${orgsPerPass} for update skip locked)
    returning org
  `.execute(db);
  const orgs = grown.map(({ org }) => org);
  const sound = (await heads.read(db, orgs)).filter(({ fault }) => !fault);
  const checkpoints = sound.map((head) => signPosition(keyring, "checkpoint", head));
  if (checkpoints.length > 0) {
    await db
      .insertInto("checkpoints")
      .values(checkpoints.map((entry) => ({ org: entry.org, seq: entry.seq, entry })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
  for (const checkpoint of checkpoints) log.info({ checkpoint }, "signed a checkpoint");
  return grown.length === orgsPerPass ? "more" : undefined;
}
