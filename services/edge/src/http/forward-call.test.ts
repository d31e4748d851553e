import { Problem } from "@onceward/contracts";
import { expect, test, vi } from "vitest";
import { openCalls } from "./forward-call.ts";

test("G8: after an overloaded answer, the edge briefly holds that organisation to the calls that were taken", async () => {
  const waiting = [];
  const request = vi.fn(() => new Promise((resolve, reject) => waiting.push({ resolve, reject })));
  const calls = openCalls({ request });
  const call = (org: string) => calls.forward({ org, tool: "list" }, undefined).catch(({ code }) => code);

  const answers = Array.from({ length: 41 }, () => call("busy"));
  waiting[40].reject(new Problem(503, "overloaded", "Busy."));
  expect([await answers[40], await call("busy")]).toEqual(["outcome_not_known", "outcome_not_known"]);
  expect(request).toHaveBeenCalledTimes(41);
  expect(calls.refusalFor("quiet")).toBeUndefined();

  waiting[0].resolve({ state: "ok" });
  await answers[0];
  void call("busy");
  expect(request).toHaveBeenCalledTimes(42);
  expect(calls.refusalFor("busy")).toBeDefined();
  await expect.poll(() => calls.refusalFor("busy")).toBeUndefined();
});
