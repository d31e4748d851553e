import { output } from "@onceward/contracts";
import { expect, test } from "vitest";
import { judgeRead } from "./judge-read.ts";

const answeredAt = "2027-01-02T12:00:00.000Z";
const result = (value) => ({ kind: "answered", reply: { kind: "result", status: 200, result: value } });
const error = (status, more = {}) => ({ kind: "answered", reply: { kind: "error", status, text: "secret", ...more } });

function judge(sent, written = {}, page = { number: 1 }) {
  const read = { output: output.parse({ fields: ["items[]"], ...written }), from: { page, position: [] }, answeredAt };
  return judgeRead(sent, { ...read, scope: { page } });
}

test.each([
  [error(403), { state: "unavailable", reason: "provider_denied", next: "hand_off" }],
  [error(429, { retryAfterMs: 5000 }), { state: "unavailable", reason: "provider_busy", retryAfterMs: 5000 }],
  [error(404), { state: "unavailable", reason: "provider_error", next: "retry_or_hand_off" }],
  [error(500, { result: { items: ["secret"] } }), { state: "unavailable", next: "retry_later" }],
  [
    { kind: "ambiguous", cause: "timeout" },
    { state: "unavailable", reason: "timeout" },
  ],
  [
    { kind: "ambiguous", cause: "too_large" },
    { state: "invalid_response", reason: "too_large" },
  ],
  [result({ text: "secret" }), { state: "invalid_response", reason: "unexpected_shape" }],
])("G4: failure %# has no data and none of the provider's words", (sent, expected) => {
  const { answer } = judge(sent);
  expect(answer).toMatchObject(expected);
  expect(JSON.stringify(answer)).not.toMatch(/secret|"data"/);
});

test("an error may be declared to mean empty, but an outage or a denial never does", () => {
  const states = [404, 403, 503].map((status) => judge(error(status), { empty: "http.status >= 400" }).answer.state);
  expect(states).toEqual(["empty", "unavailable", "unavailable"]);
});

test("asOf is the provider's time where one is mapped, and is left out where that is missing", () => {
  const asOf = (reply, written) => judge(result({ items: [1], ...reply }), written).answer.asOf;
  expect(asOf({}, {})).toBe(answeredAt);
  expect(asOf({ at: "2027-01-01T02:00:00+02:00" }, { asOf: "result.at" })).toBe("2027-01-01T00:00:00.000Z");
  expect(asOf({}, { asOf: "result.at" })).toBeUndefined();
});

test.each([
  ["a next page", { next: "c" }, { state: "ok", complete: false }, { number: 3, token: "c" }],
  ["the last page", { next: null }, { state: "empty", complete: true, say: "There is nothing more." }, undefined],
  ["a repeated token", { next: "b" }, { state: "ok", complete: false }, undefined],
  ["no word on a next page", {}, { state: "ok", complete: false }, undefined],
])("an empty page with %s", (_, reply, answer, page) => {
  const paging = { next: "result.next", argument: "after" };
  const judged = judge(result({ items: [], ...reply }), { paging }, { number: 2, token: "b" });
  expect(judged.answer).toMatchObject(answer);
  expect(judged.more?.page).toEqual(page);
});
