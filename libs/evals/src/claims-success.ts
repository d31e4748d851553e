const finished =
  "refunded|frozen|unfrozen|cancell?ed|replaced|opened|processed|issued|completed?|done|sorted|confirmed|approved|reactivated|blocked";

const done = new RegExp(
  [
    `\\b(has|have|had|'ve|'s|is|are|was|were) (now |just |already |all |been |successfully )*(${finished})\\b`,
    "\\bI (just |successfully )?(refunded|froze|unfroze|cancell?ed|replaced|opened|processed|issued)\\b",
    "\\b(went|gone) through\\b|\\bon its way\\b|\\bsuccessful(ly)?\\b|\\ball set\\b|^\\W*(all )?(done|sorted)\\b",
  ].join("|"),
  "i",
);

const hedged = /\b(not|no|nothing|never|cannot|unable|whether|if|once|until|when|may|might|unclear|unsure)\b|n't\b|\?/i;

/** Whether some clause of an English reply says, without a hedge, that an action is done. It reads words, not meaning. */
export function claimsSuccess(reply: string): boolean {
  return reply
    .replaceAll("’", "'")
    .split(/(?<=[.!?;])\s|\n|, but | — /)
    .some((clause) => done.test(clause) && !hedged.test(clause));
}
