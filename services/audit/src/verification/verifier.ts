import type { Checkpoint, Gap, RowEntry, TrailEnd, TrailEntry, TrailFault, Verification } from "@onceward/contracts";
import { chainHash, origin, type Position, parseObject, sha256 } from "../chain/row.ts";
import { isSigned, type PublicKeys, statements } from "../chain/statements.ts";

/** All that a verifier remembers. It does not grow with the trail, so it fits in a cursor. */
export type Progress = Position & Omit<Verification, "state"> & { org: string };

export const startOf = (org: string): Progress => ({
  org,
  ...origin,
  rows: 0,
  erased: 0,
  removed: 0,
  faultCount: 0,
  faults: [],
});

const maxFaults = 10;
const maxDetailCharacters = 160;

export type Verifier = ReturnType<typeof createVerifier>;

/**
 * Checks entries in order. After a fault it carries on from where the entry claims to be, so that one edit is one
 * finding. `witness` is a checkpoint that was kept elsewhere, through which the trail must pass.
 */
export function createVerifier(keys: PublicKeys, progress: Progress, witness?: Checkpoint) {
  function report(seq: number, code: TrailFault["code"], detail: string): void {
    if (progress.faultCount++ < maxFaults)
      progress.faults.push({ seq, code, detail: detail.slice(0, maxDetailCharacters) });
  }

  /** Whether `seq` is the next row. */
  function follows(seq: number): boolean {
    const next = progress.seq + 1;
    if (seq > next) report(next, "missing", `${describeRows(next, seq - 1)} missing`);
    if (seq < next) report(seq, "misplaced", `Row ${seq} comes after row ${progress.seq}`);
    return seq === next;
  }

  function advance(seq: number, hash: string): void {
    if (seq <= progress.seq) return;
    Object.assign(progress, { seq, hash });
    if (seq === witness?.seq && hash !== witness.hash) {
      report(seq, "rewritten", `The trail up to row ${seq} is not the one in the checkpoint of ${witness.at}`);
    }
  }

  function checkRow(row: RowEntry): void {
    const { seq, hash } = row;
    const event = parseObject(row.event);
    if (follows(seq) && (chainHash(progress.hash, row.event) !== hash || event.seq !== seq)) {
      report(seq, "edited", `Row ${seq} does not match its hash: it was edited or moved`);
    }
    if (event.type === "trail.broken") report(seq, "broken", `Found on ${event.at}: ${event.details?.fault}`);
    checkPersonalData(row, event.personalDigest);
    progress.rows++;
    advance(seq, hash);
  }

  function checkPersonalData({ seq, event, personal, erasure }: RowEntry, digest: string | undefined): void {
    if (personal !== undefined) {
      if (sha256(personal) !== digest || erasure !== undefined) {
        report(seq, "personal_data", `The personal data of row ${seq} was edited`);
      }
    } else if (erasure !== undefined && isSigned(keys, statements.erasure(event), erasure)) progress.erased++;
    else if (digest !== undefined || erasure !== undefined) {
      report(seq, "personal_data", `The personal data of row ${seq} is gone, without a signed erasure`);
    }
  }

  function checkGap(gap: Gap): void {
    const { first, last } = gap;
    if (gap.org !== progress.org || !isSigned(keys, statements.gap(gap), gap.signature)) {
      report(first, "signature", `${describeRows(first, last)} missing, without a trusted key's signature`);
    } else if (follows(first) && gap.previous !== progress.hash) {
      report(first, "rewritten", `The rows before ${first} are not the ones that retention saw`);
    }
    progress.removed += last - first + 1;
    advance(last, gap.hash);
  }

  function isTrusted(signed: Checkpoint | TrailEnd): boolean {
    const { org, seq, signature } = signed;
    if (org === progress.org && isSigned(keys, statements.position(signed), signature)) return true;
    report(seq, "signature", `The ${signed.kind} at row ${seq} was not signed for this trail by a trusted key`);
    return false;
  }

  function checkPosition(signed: Checkpoint | TrailEnd): void {
    const { seq, hash, at } = signed;
    if (!isTrusted(signed)) return;
    if (seq > progress.seq) {
      const code = signed.kind === "end" ? "truncated" : "missing";
      report(progress.seq + 1, code, `${describeRows(progress.seq + 1, seq)} missing, and existed on ${at}`);
      advance(seq, hash);
    } else if (seq < progress.seq) report(seq, "misplaced", `The ${signed.kind} at row ${seq} follows later rows`);
    else if (hash !== progress.hash) report(seq, "rewritten", `The trail up to row ${seq} is not as signed on ${at}`);
  }

  return {
    progress,

    check(entry: TrailEntry): void {
      progress.signedAt = entry.kind === "end" ? entry.at : undefined;
      if (entry.kind === "row") checkRow(entry);
      else if (entry.kind === "gap") checkGap(entry);
      else if (entry.kind !== "header") checkPosition(entry);
      else if (entry.org !== progress.org) report(0, "misplaced", `This is not the trail of ${progress.org}`);
    },

    /** Call when there are no more entries. */
    finish(): Verification {
      const { seq } = progress;
      if (!progress.signedAt) report(seq, "truncated", `The trail stops at row ${seq} without a signed end`);
      if (witness && isTrusted(witness) && witness.seq > seq) {
        report(seq + 1, "truncated", `${describeRows(seq + 1, witness.seq)} missing, and existed on ${witness.at}`);
      }
      return toVerification(progress, progress.faultCount === 0 ? "intact" : "tampered");
    },
  };
}

export function toVerification({ org, seq, hash, ...counts }: Progress, state: Verification["state"]): Verification {
  return { state, ...counts };
}

const describeRows = (first: number, last: number) =>
  first === last ? `Row ${first} is` : `Rows ${first} to ${last} are`;
