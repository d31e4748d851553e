import { expect, test } from "vitest";
import { review } from "./findings.ts";

const [longAgo, lately] = ["2026-01-01T00:00:00Z", "2026-06-20T00:00:00Z"];
const key = (name, more) => ({
  name,
  roles: ["platform"],
  createdAt: longAgo,
  expiresAt: "2027-06-01T00:00:00Z",
  called: true,
  ...more,
});
const tool = (name, confirmedAt) => ({ tool: name, confirmedAt, mapping: { tier: "high" } });

test("what has grown, aged or lain idle is listed, and what is new or in use is not", () => {
  const facts = {
    now: Date.parse("2026-07-01T00:00:00Z"),
    from: "2026-06-01T00:00:00Z",
    unresolved: [],
    mismatches: [],
    drift: [],
    recent: [
      { tool: "grown", calls: 9, trimmed: 0, bytes: { p95: 3000 } },
      { tool: "steady", calls: 9, trimmed: 0, bytes: { p95: 1100 } },
    ],
    earlier: ["grown", "steady"].map((name) => ({ tool: name, bytes: { p95: 1000 } })),
    mappings: [tool("grown", longAgo), tool("idle", longAgo), tool("new", lately)],
    keys: [
      key("forgotten"),
      key("new", { createdAt: lately }),
      key("broad", { roles: ["platform", "administrator"], lastUsedAt: lately, changed: false }),
    ],
    credentials: [
      { name: "old", setAt: longAgo, tools: ["grown"], connection: { auth: { kind: "bearer" } } },
      {
        name: "spare",
        setAt: lately,
        tools: [],
        connection: { auth: { kind: "oauth_client_credentials", scope: "refunds" } },
      },
    ],
  };
  expect(
    review(facts, 90).flatMap(({ findings }) => findings.map(({ about, finding }) => `${about}: ${finding}`)),
  ).toEqual([
    "grown: its p95 size grew from 1000 to 3000 bytes",
    "connection old: its secret dates from 2026-01-01",
    "tool idle: a high tool that nobody called",
    "key forgotten: never used",
    "key broad: did nothing that needs administrator",
    "connection spare: no tool uses its credential, or its scope refunds",
  ]);
});
