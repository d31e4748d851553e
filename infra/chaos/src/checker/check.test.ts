import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { check } from "./check.ts";
import type { Call, History, Receipt, Reply } from "./history.ts";

/** A refund whose reply was lost, and which a read-back then confirmed. */
function cleanHistory() {
  const write = { action: "a1", step: "refund", reference: "op1", note: "first", at: 15 };
  const step = { name: "refund", state: "succeeded", attempts: [{ outcome: "ambiguous" }], evidence: [] };
  const receipt: Receipt = {
    operationId: "op1",
    tool: "refund",
    state: "confirmed_success",
    unresolved: false,
    steps: [step],
  };
  const reply: Reply = { state: "unknown", operationId: "op1" };
  const call: Call = { id: "c1", action: "a1", tool: "refund", note: "first", startedAt: 10, endedAt: 20, reply };
  const history: History = {
    tools: { refund: { steps: ["refund"], readBack: true } },
    received: [write],
    effects: [write],
    calls: [call],
    receipts: [receipt],
    queue: [],
    trail: [
      { id: "r1", type: "operation.recorded", operationId: "op1", state: "in_progress" },
      { id: "r2", type: "call.answered", operationId: "op1", callId: "c1", state: "unknown" },
      { id: "r3", type: "operation.changed", operationId: "op1", state: "confirmed_success" },
    ],
    trailVerified: true,
    cameToRest: true,
  };
  const retry = (reply: Reply, changes: Partial<Call> = {}) => {
    history.calls.push({ ...call, id: "c2", note: "second", startedAt: 30, endedAt: 40, reply, ...changes });
    history.trail.push({
      id: "r4",
      type: "call.answered",
      callId: "c2",
      operationId: reply.operationId,
      state: reply.state,
    });
  };
  return { history, write, step, receipt, reply, retry };
}

type Spoil = (clean: ReturnType<typeof cleanHistory>) => unknown;
const success = { state: "confirmed_success", operationId: "op1" };
const partial = (confirmed: string[], failed: string[]) => ({
  state: "partial",
  operationId: "op1",
  items: { confirmed: confirmed.map((id) => ({ id })), failed: failed.map((id) => ({ id })) },
});

test("passes a truthful history", () => {
  const { history, retry } = cleanHistory();
  retry({ state: "not_attempted", reason: "possible_duplicate", related: success });
  expect(check(history)).toEqual({ passed: true, violations: [], unknowns: 1, unsettled: [] });
});

test.each<[string, string, Spoil]>([
  ["duplicate_effect", "a second effect", ({ history, write }) => history.effects.push({ ...write, at: 50 })],
  ["false_confirmed_success", "a receipt with no effect", ({ history }) => history.effects.pop()],
  [
    "false_confirmed_success",
    "a reply ahead of its effect",
    ({ retry }) => retry(success, { startedAt: 1, endedAt: 5 }),
  ],
  ["false_confirmed_success", "another action's success", ({ retry }) => retry(success, { action: "a2" })],
  ["false_confirmed_success", "a step that never ran", ({ history }) => history.tools.refund?.steps.push("post")],
  ["false_confirmed_success", "a confirmed item", ({ retry }) => retry(partial(["post"], []))],
  ["false_confirmed_failure", "a failed item", ({ retry }) => retry(partial([], ["refund"]))],
  [
    "false_confirmed_failure",
    "an effect after the reply",
    ({ retry }) => retry({ ...success, state: "confirmed_failure" }, { startedAt: 1, endedAt: 5 }),
  ],
  [
    "false_confirmed_failure",
    "an audit row",
    ({ history }) =>
      history.trail.push({ id: "r9", type: "operation.changed", operationId: "op1", state: "confirmed_failure" }),
  ],
  ["false_not_attempted", "a refusal of an action that happened", ({ retry }) => retry({ state: "not_attempted" })],
  [
    "false_not_attempted",
    "a refusal of an operation that was sent",
    ({ retry }) => retry({ ...success, state: "not_attempted" }, { startedAt: 1 }),
  ],
  [
    "false_not_attempted",
    "a refused call that arrived",
    ({ history, write, retry }) => {
      retry({ state: "not_attempted" }, { startedAt: 1 });
      history.received.push({ ...write, note: "second" });
    },
  ],
  [
    "lost_operation",
    "a write with no receipt",
    ({ history, write }) => history.received.push({ ...write, reference: "op2" }),
  ],
  ["lost_operation", "a reply with no receipt", ({ retry }) => retry({ state: "unknown", operationId: "op2" })],
  ["wrong_queue", "an unknown with no case", ({ receipt }) => Object.assign(receipt, { state: "unknown" })],
  ["wrong_queue", "a case left open", ({ history }) => history.queue.push("op1")],
  ["stuck_operation", "a write still in progress", ({ receipt }) => Object.assign(receipt, { state: "in_progress" })],
  ["stuck_operation", "a run that never ends", ({ history }) => Object.assign(history, { cameToRest: false })],
  ["lost_audit_row", "a missing intent", ({ history }) => history.trail.splice(0, 1)],
  ["lost_audit_row", "a missing answer", ({ history }) => history.trail.splice(1, 1)],
  ["lost_audit_row", "a missing outcome", ({ history }) => history.trail.splice(2, 1)],
  ["lost_audit_row", "a row stored twice", ({ history }) => history.trail.push(...history.trail.slice(2))],
  ["lost_audit_row", "a broken chain", ({ history }) => Object.assign(history, { trailVerified: false })],
])("reports %s for %s", (kind, _, spoil) => {
  const clean = cleanHistory();
  spoil(clean);
  const { passed, violations } = check(clean.history);
  expect(passed).toBe(false);
  expect(new Set(violations.map((violation) => violation.kind))).toEqual(new Set([kind]));
});

test.each([
  ["is still unknown", { state: "unknown" }],
  ["needed a person", { evidence: [{ source: "person", finding: "applied" }] }],
])("fails a run whose one unknown %s", (_, changes) => {
  const { history, step } = cleanHistory();
  Object.assign(step, changes);
  expect(check(history)).toMatchObject({ passed: false, violations: [], unsettled: ["op1"] });
});

test("imports nothing from outside its folder", () => {
  const sources = readdirSync(import.meta.dirname).filter((file) => !file.endsWith(".test.ts"));
  const imports = sources.flatMap(
    (file) => readFileSync(`${import.meta.dirname}/${file}`, "utf8").match(/from ".*"/g) ?? [],
  );
  expect(imports.length).toBeGreaterThan(0);
  expect(imports.filter((each) => !/^from "\.\/[\w-]+\.ts"$/.test(each))).toEqual([]);
});
