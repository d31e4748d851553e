import type { Gap } from "@onceward/contracts";
import type { Keyring } from "../chain/keyring.ts";
import { type Position, type Row, toEntry } from "../chain/row.ts";
import { statements } from "../chain/statements.ts";
import { createVerifier, startOf } from "../verification/verifier.ts";

type Span = Omit<Gap, "signature">;

export type GapPlan = { removed: number[]; gaps: Gap[] } | { fault: string };

/**
 * The signed gaps that replace the expired rows among `pieces`, joined up with the gaps that are there. Nothing is
 * removed from a stretch that does not verify, since that would destroy the evidence.
 */
export function planGaps(
  keyring: Keyring,
  start: Position & { org: string },
  pieces: (Row | Gap)[],
  hasExpired: (row: Row) => boolean,
): GapPlan {
  const { check, progress } = createVerifier(keyring.publicKeys, { ...startOf(start.org), ...start });
  const removed: number[] = [];
  const spans: Span[] = [];
  for (const piece of pieces) {
    const previous = progress.hash;
    check("kind" in piece ? piece : toEntry(piece));
    if ("kind" in piece) addSpan(spans, piece);
    else if (hasExpired(piece)) {
      const { org, seq, hash, at } = piece;
      removed.push(seq);
      addSpan(spans, { kind: "gap", org, first: seq, last: seq, previous, hash, newestAt: at });
    }
  }
  // A `trail.broken` row is itself sound. It never expires, so the finding stays.
  const fault = progress.faults.find(({ code }) => code !== "broken");
  if (fault || progress.faultCount > progress.faults.length) return { fault: fault?.detail ?? "Too many faults" };
  return { removed, gaps: spans.map((span) => ({ ...span, signature: keyring.sign(statements.gap(span)) })) };
}

function addSpan(spans: Span[], span: Span): void {
  const before = spans.at(-1);
  if (before?.last !== span.first - 1) spans.push({ ...span });
  else {
    const [, newestAt] = [span.newestAt, before.newestAt].sort();
    Object.assign(before, { last: span.last, hash: span.hash, newestAt });
  }
}
