import { expect, test } from "vitest";
import { classify } from "./classify.ts";
import { weigh } from "./weigh.ts";

const result = (value, status = 200) => ({ kind: "result", status, result: value });
const error = (text, status = 200, value = undefined) => ({ kind: "error", status, text, result: value });
const scope = { operation: { id: "op" } };

const proof = {
  success: 'result.status == "refunded"',
  pending: 'result.status == "received"',
  failure: [
    { when: 'error.text.contains("not refundable")', reason: "not_refundable" },
    { when: "result.declined == true", reason: "declined" },
  ],
};

test.each([
  ["success holds", result({ status: "refunded" }), "applied"],
  ["a failure holds on an error", error("Order is not refundable"), "failed"],
  ["a failure holds on a result", result({ declined: true }), "failed"],
  ["401", error("", 401), "failed"],
  ["403", error("", 403), "failed"],
  ["429", error("", 429), "failed"],
  ["pending holds", result({ status: "received" }, 201), "pending"],
  ["202, whatever its body says", { kind: "accepted", status: 202, result: { status: "refunded" } }, "pending"],
  ["an error that no failure matches", error("Something broke"), "inconclusive"],
  ["a 500 whose body looks like success", error("", 500, { status: "refunded" }), "inconclusive"],
  ["error text with isError false", result({ text: "Error: could not refund" }), "inconclusive"],
  ["success and a failure both hold", result({ status: "refunded", declined: true }), "inconclusive"],
  ["a result that is not an object", result(null), "inconclusive"],
])("G6: %s", (_, reply, finding) => {
  expect(classify(proof, reply, scope).finding).toBe(finding);
});

test("G4: only the kept fields and the reference of a reply are stored", () => {
  const reply = result({ status: "refunded", id: 7, psp: "p_1", token: "secret" });
  const observation = classify({ ...proof, keep: ["id"], reference: "result.psp" }, reply, scope);
  expect(observation).toEqual({ finding: "applied", kept: { id: 7 }, reference: "p_1" });
});

const byItem = {
  items: { each: "result.lines", id: "item.sku", success: 'item.state == "ok"', failure: 'item.state == "no"' },
};
const lines = (...states) => result({ lines: states.map((state, at) => ({ sku: `s${at}`, state })) });

test.each([
  [["ok", "ok"], "applied"],
  [["no", "no"], "failed"],
  [["ok", "no"], "mixed"],
  [["ok", "?"], "mixed"],
  [["no", "?"], "inconclusive"],
  [[], "inconclusive"],
])("items %j are %s", (states, finding) => {
  expect(classify(byItem, lines(...states), scope).finding).toBe(finding);
});

test("items are reported one by one, and `success` can insist that none is missing", () => {
  expect(classify(byItem, lines("ok", "no", "?"), scope).items).toEqual({
    confirmed: [{ id: "s0" }],
    failed: [{ id: "s1" }],
    unresolved: [{ id: "s2" }],
  });
  expect(classify({ ...byItem, success: "size(result.lines) == 2" }, lines("ok"), scope).finding).toBe("inconclusive");
});

const readBack = {
  applied: "result.refunds.exists(r, r.reference == operation.id)",
  absent: "result.refunds == [] || http.status == 404",
};

test.each([
  ["this operation's record", result({ refunds: [{ reference: "op" }], has_more: true }), "applied"],
  ["an older identical refund", result({ refunds: [{ reference: "older" }] }), "inconclusive"],
  ["no trace", result({ refunds: [], has_more: false, next_cursor: null }), "absent"],
  ["no trace on one page of several", result({ refunds: [], meta: { nextCursor: "x" } }), "inconclusive"],
  ["a wrong type", result({ refunds: "error" }), "inconclusive"],
  ["a 404", error("", 404), "absent"],
  ["a failing server with an empty list", error("", 503, { refunds: [] }), "inconclusive"],
])("G6: a read-back that shows %s", (_, reply, finding) => {
  expect(weigh(readBack, reply, scope).finding).toBe(finding);
});
