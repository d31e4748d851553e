import { expect, test, vi } from "vitest";
import { createApi, createClient, toolResult } from "./index.ts";

const done = { state: "confirmed_success", next: "report", say: "Done." };

/** A conversation whose NATS connection gives these replies in turn. */
function scripted(...replies: (object | Error)[]) {
  const sent = [];
  const nats = {
    async request(_subject: string, data: Uint8Array) {
      sent.push(JSON.parse(Buffer.from(data).toString()));
      const reply = replies.shift();
      if (reply instanceof Error) throw reply;
      return { data: Buffer.from(JSON.stringify(reply)) };
    },
  };
  return { sent, conversation: createClient({ org: "acme", nats }).conversation({ subject: { id: "c_1" } }) };
}

test.each(['{"amount":9007199254740993}', '{"amount":', "[]", "null"])(
  "the model is asked to correct %s",
  async (text) => {
    const { sent, conversation } = scripted();
    expect(await conversation.run({ name: "pay", arguments: text })).toMatchObject({
      state: "not_attempted",
      next: "correct",
    });
    expect(sent).toEqual([]);
  },
);

test("G5: a call that gets no answer is repeated under the same key", async () => {
  const { sent, conversation } = scripted(new Error("TIMEOUT"), done);
  expect(await conversation.run({ name: "pay", arguments: "" })).toEqual(done);
  expect(sent.map(({ idempotencyKey }) => idempotencyKey)).toEqual([expect.any(String), sent[0].idempotencyKey]);
});

test("G4: no tool result holds the confirmation, or a field that the client does not know", () => {
  const answer = { ...done, state: "not_attempted", confirmation: { token: "hidden" }, added: "hidden" };
  for (const toResult of Object.values(toolResult)) {
    const text = JSON.stringify(toResult("call_1", answer));
    expect(text).toContain("not_attempted");
    expect(text).not.toContain("hidden");
  }
});

test("a path parameter stays one segment, or is refused", async () => {
  const fetch = vi.spyOn(globalThis, "fetch").mockResolvedValue(new Response("{}"));
  const api = createApi({ url: "https://onceward.example/", key: "k" });
  await api.getOperation({ org: "acme", id: "../a?b", wait: 5 });
  await expect(api.getOperation({ org: "acme", id: ".." })).rejects.toMatchObject({ status: 400 });
  expect(fetch.mock.calls.map(([url]) => url)).toEqual([
    "https://onceward.example/v1/orgs/acme/operations/..%2Fa%3Fb?wait=5",
  ]);
  fetch.mockRestore();
});
