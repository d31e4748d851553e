import type { Tier } from "@onceward/contracts";
import type { ReactNode } from "react";
import { Text } from "./text.tsx";
import { humanise } from "./words.ts";

export type Tone = "good" | "warn" | "bad" | "info" | "neutral";

const codesByTone: Record<Exclude<Tone, "neutral">, string> = {
  good: "ok confirmed_success succeeded applied active healthy enabled passed sent allowed approved resolved intact added",
  warn: "unknown partial mixed paused degraded ambiguous lease_expired inconclusive needs_approval evidence_changed try_again invalid_response changed moved",
  bad: "confirmed_failure failed contradicted contradicts suspended unreachable needs_attention refused invalid given_up tampered unavailable overturned removed",
  info: "in_progress sending resending pending verifying awaiting would_resolve",
};

const tones = new Map(
  Object.entries(codesByTone).flatMap(([tone, codes]) => codes.split(" ").map((code) => [code, tone as Tone])),
);

/** One colour for each state, wherever it appears. */
export const toneOf = (code: string): Tone => tones.get(code) ?? "neutral";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`}>
      <Text>{children}</Text>
    </span>
  );
}

export function State({ of }: { of: string }) {
  return <Badge tone={toneOf(of)}>{of === "ok" ? "OK" : humanise(of)}</Badge>;
}

export function TierBadge({ tier }: { tier: Tier }) {
  return <span className={`tier tier-${tier}`}>{humanise(tier)}</span>;
}
