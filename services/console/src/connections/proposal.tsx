import type { Proposal } from "@onceward/contracts";
import { TierBadge } from "../ui/badge.tsx";
import { Notice } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

const flagTitles = { instructions: "Text that addresses the model", hidden_characters: "Hidden characters" };

export function Flags({ proposal: { flags } }: { proposal: Proposal }) {
  return flags.map(({ kind, where, detail }) => (
    <Notice key={kind + where + detail} tone="bad" title={`${flagTitles[kind]} in ${where}`}>
      {detail}
    </Notice>
  ));
}

export function ProposedTier({ proposal: { tier, confidence, reasons } }: { proposal: Proposal }) {
  return (
    <div>
      <p>
        Proposed as <TierBadge tier={tier} /> with {confidence} confidence:
      </p>
      <ul className="muted">
        {reasons.map((reason) => (
          <li key={reason}>
            <Text>{reason}</Text>
          </li>
        ))}
      </ul>
    </div>
  );
}
