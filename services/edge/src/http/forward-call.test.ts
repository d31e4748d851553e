import { Problem } from "@onceward/contracts";
import { expect, test, vi } from "vitest";
import { openCalls } from "./forward-call.ts";

test("G8: after an overloaded answer, the edge briefly refuses that organisation's calls by itself", async () => {
  const request = vi
    .fn()
    .mockRejectedValueOnce(new Problem(503, "overloaded", "Busy."))
    .mockResolvedValue({ state: "ok" });
  const calls = openCalls({ request });
  const call = (org: string) => calls.forward({ org, tool: "list" }, undefined).catch(({ code }) => code);

  expect([await call("busy"), await call("busy")]).toEqual(["outcome_not_known", "outcome_not_known"]);
  expect(request).toHaveBeenCalledOnce();
  expect(await call("quiet")).toEqual({ state: "ok" });
  await expect.poll(() => call("busy")).toEqual({ state: "ok" });
});
