import { type History, type Items, indexBy, type Violation } from "./history.ts";

/** Something that Onceward said of an operation, between two moments. A receipt speaks for the end of the run. */
type Claim = {
  source: string;
  state: string;
  operationId?: string;
  action?: string;
  tool?: string;
  items?: Items;
  from: number;
  until: number;
};

function claimsOf({ calls, receipts, trail }: History): Claim[] {
  const atEnd = { from: Number.POSITIVE_INFINITY, until: Number.POSITIVE_INFINITY };
  const toolOf = new Map(receipts.map(({ operationId, tool }) => [operationId, tool]));
  const replies = calls.flatMap(({ id, action, tool, startedAt: from, endedAt: until, reply }): Claim[] => {
    if (!reply) return [];
    const own = { ...reply, source: `the reply to ${id}`, action, tool, from, until };
    if (!reply.related) return [own];
    const related = { ...reply.related, source: `the related operation in the reply to ${id}`, from, until };
    // Only a possible duplicate is said to be this very action. One that blocks it is another.
    const same = reply.reason === "possible_duplicate" ? { action, tool } : { tool: toolOf.get(related.operationId) };
    return [own, { ...related, ...same }];
  });
  const rows = trail.flatMap(({ id, operationId, state }) =>
    operationId && state
      ? [{ source: `audit row ${id}`, state, operationId, tool: toolOf.get(operationId), ...atEnd }]
      : [],
  );
  return [...replies, ...receipts.map((receipt) => ({ ...receipt, source: "the receipt", ...atEnd })), ...rows];
}

/** Holds every reply, receipt and audit row against what the provider did. */
export function* falseClaims(history: History): Generator<Violation> {
  const effectsOf = indexBy(history.effects, ({ reference }) => reference);
  const receivedOf = indexBy(history.received, ({ reference }) => reference);

  for (const { source, state, operationId, action, tool, items, from, until } of claimsOf(history)) {
    const effects = effectsOf(operationId);
    const steps = history.tools[tool ?? ""]?.steps ?? [];
    const violation = (kind: Violation["kind"], fact: string) => ({
      kind,
      action,
      operationId,
      detail: `${source} says ${state}, but ${fact}`,
    });
    const hadHappened = (step: string, by: number) =>
      effects.some((effect) => effect.step === step && effect.at <= by && effect.action === (action ?? effect.action));

    const done = state === "confirmed_success" ? steps : (items?.confirmed.map(({ id }) => id) ?? []);
    const missing = done.find((step) => !hadHappened(step, until));
    if (missing) yield violation("false_confirmed_success", `${missing} had not happened`);

    // A step that failed may be run afresh later, but a failed operation must never take effect.
    const happened = items?.failed.find(({ id }) => hadHappened(id, from))?.id;
    if (state === "confirmed_failure" && effects[0])
      yield violation("false_confirmed_failure", `${effects[0].step} happened`);
    else if (happened) yield violation("false_confirmed_failure", `its failed step ${happened} had happened`);

    if (state === "not_attempted" && receivedOf(operationId)[0]) yield violation("false_not_attempted", "it was sent");
  }
}

/** A refusal may name no operation, so it is traced by the wording of its call and by its action. */
export function* falseRefusals({ calls, received, effects }: History): Generator<Violation> {
  const callsWorded = indexBy(calls, ({ note }) => note);
  const receivedWorded = indexBy(received, ({ note }) => note);
  const effectsOfAction = indexBy(effects, ({ action }) => action);

  for (const { id, action, note, startedAt, reply } of calls) {
    if (reply?.state !== "not_attempted") continue;
    const violation = (fact: string): Violation => ({
      kind: "false_not_attempted",
      action,
      detail: `the reply to ${id} says not_attempted (${reply.reason}), but ${fact}`,
    });
    if (receivedWorded(note)[0] && callsWorded(note).every((call) => call.reply?.state === "not_attempted")) {
      yield violation("its words reached the provider");
    }
    const earlier = effectsOfAction(action).find(({ at }) => at < startedAt);
    if (earlier && reply.related?.operationId !== earlier.reference) {
      yield violation("the action had happened, and the reply does not point to it");
    }
  }
}
