import { expect, test } from "vitest";
import { isOwnInbox } from "./nats-door.ts";

test.each([
  ["_R_.server.token", true],
  ["onceward.v1.inbox.acme.token", true],
  ["onceward.v1.inbox.acme-2.token", false],
  ["onceward.v1.events.acme", false],
  ["onceward.internal.inbox.edge.token", false],
  ["_INBOX.token", false],
])("G8: may acme be answered on %s? %s", (reply, expected) => {
  expect(isOwnInbox("acme", reply)).toBe(expected);
});
