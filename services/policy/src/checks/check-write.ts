import { type Mapping, proof, type Write as WriteSettings } from "@onceward/contracts";
import { callMentions, mentions, type Write, writesOf } from "../mappings/calls.ts";
import { error, type Findings, warning } from "./finding.ts";

/** G5 and G6: a write must be recognisable afterwards, and its outcome provable. */
export function* checkWrite(mapping: Mapping): Findings {
  const { tier, write } = mapping;
  if (tier === "read" && write) yield error(["tier"], "A tool with `write` needs the tier low, high or critical");
  if (tier !== "read" && !write) {
    yield error(["tier"], `The tier ${tier} is for writes: add \`write\` with its \`identity\` and \`success\``);
  }
  if (mapping.confirmWithin && tier !== "high" && tier !== "critical") {
    yield error(["confirmWithin"], "Only the tiers high and critical ask for confirmation");
  }
  if (mapping.approveWithin && tier !== "critical") {
    yield error(["approveWithin"], "Only the tier critical asks for approval");
  }
  if (!write) return;
  if (write.steps) yield* checkSteps(mapping, write);
  for (const each of writesOf(mapping)) {
    yield* checkProof(each, write.steps === undefined);
    yield* checkReadBack(each, write);
  }
}

function* checkSteps(mapping: Mapping, write: WriteSettings): Findings {
  const advice = "With `steps`, each step has its own";
  for (const key of ["remote", "arguments", "request", "bind"] as const) {
    if (mapping[key]) yield error([key], `${advice} \`remote\` and \`arguments\`, or \`request\``);
  }
  for (const key of [...proof.keyof().options, "compensate"] as const) {
    if (write[key]) yield error(["write", key], `${advice} \`${key}\``);
  }
  const names = (write.steps ?? []).map(({ name }) => name);
  for (const [index, name] of names.entries()) {
    if (names.indexOf(name) < index) yield error(["write", "steps", index, "name"], `Two steps are named ${name}`);
  }
}

function* checkProof(write: Write, isOnlyStep: boolean): Findings {
  const { proofPath: path } = write;
  const { success, failure = [], items, readBack, events, providerDedupes } = write.proof;
  if (!success && !items && !readBack && !events?.applied) {
    yield error(path, "Nothing could prove that this write succeeded. Add `success`, `items`, `readBack` or `events`");
  }
  if (success && !mentions(success, "result", "http")) {
    yield warning([...path, "success"], "This ignores `result`, so an error sent as ordinary text counts as success");
  }
  for (const [index, { when }] of failure.entries()) {
    if (mentions(when, "result", "error", "http")) continue;
    yield error([...path, "failure", index, "when"], "Only `error`, `result` or `http` can prove that nothing changed");
  }
  if (providerDedupes && !sends(write, "step.key", isOnlyStep)) {
    yield error(
      [...path, "providerDedupes"],
      "No key is sent, so a resend would act twice. Add `idempotencyKey`, or send step.key",
    );
  }
}

/** The key of an operation's only step is its id. Several steps share the id, so it is no key for them. */
function sends(write: Write, reference: "operation.id" | "step.key", isOnlyStep: boolean): boolean {
  const sendsKey = write.proof.idempotencyKey !== undefined || callMentions(write, "step.key");
  const sendsId = callMentions(write, "operation.id");
  if (isOnlyStep) return sendsKey || sendsId;
  return reference === "step.key" ? sendsKey : sendsId;
}

function* checkReadBack(write: Write, { effect, steps }: WriteSettings): Findings {
  const { readBack } = write.proof;
  if (!readBack) return;
  const path = [...write.proofPath, "readBack"];
  const uses = (...wanted: string[]) =>
    mentions(readBack.applied, ...wanted) || callMentions({ path, call: readBack }, ...wanted);

  for (const key of ["applied", "failed", "absent"] as const) {
    const source = readBack[key];
    if (source === undefined || mentions(source, "result", "error", "http")) continue;
    yield error([...path, key], "This ignores the provider's answer, so it is no evidence. Test `result`");
  }
  if (readBack.absentIsFinalAfter && !readBack.absent) {
    yield error([...path, "absentIsFinalAfter"], "This needs `absent`, which says when there is no trace of the write");
  }

  // Looking for a reference that was never sent finds nothing, and would call a write that happened absent.
  for (const reference of ["operation.id", "step.key"] as const) {
    if (!uses(reference) || sends(write, reference, steps === undefined)) continue;
    yield error(path, `This looks for ${reference}, which the write never sends. Bind it to one of its arguments`);
  }

  const identifies = uses("operation.id", "step.key", "reply") || mentions(readBack.applied, "lookups");
  if (!identifies && (write.proof.effect ?? effect) !== "sets_state") {
    yield error(
      [...path, "applied"],
      "An older, identical action would satisfy this too. Identify this operation by operation.id, step.key, `reply` " +
        "or a change from `lookups`; or write `effect: sets_state` if only the final state matters",
    );
  }
}
