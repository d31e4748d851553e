import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { type Stack, startStack } from "./harness/index.ts";
import { type HttpProvider, startHttpProvider } from "./testing/http-provider.ts";
import { replayDirectly, replayThroughOnceward } from "./testing/replay-retail.ts";
import { retailApi, shopToken } from "./testing/retail-api.ts";
import { openShop } from "./testing/retail-shop.ts";
import { callAndConfirm, checkData, exampleConfig, readCheckJson } from "./testing/worked-examples.ts";

/** Each reference action that does not succeed, and why. Replayed directly, the shop refuses the same ones. */
const refusals = Object.fromEntries(
  Object.entries({
    // No such product, or no such user.
    empty: "2_1 3_1 4_1 35_0 37_0 38_0 39_0 54_0 55_0 67_0 67_1 68_0",
    // The order's id lacks its W, so it is nobody's.
    "not_attempted not_permitted": "46_1 46_2 47_1 47_2",
    // An exchange of an order that is still pending.
    "not_attempted not_delivered": "64_6",
    // The gift card does not cover the exchange. If the refusal is lost, the read-back finds the order unchanged.
    "confirmed_failure (low_balance|never_arrived)": "106_0",
  }).flatMap(([outcome, actions]) => actions.split(" ").map((action) => [action, new RegExp(`^${outcome}`)])),
);

const data = checkData && readCheckJson("tau2-retail-db.json");
const allTasks = checkData ? readCheckJson("tau2-retail-tasks.json") : [];
const tasks = process.env.ONCEWARD_RETAIL_TASKS === "all" ? allTasks : sampleOf(allTasks);

/** Each task that is the first to use a tool, that is refused something, or that writes three times or more. */
function sampleOf(tasks) {
  const used = new Set();
  return tasks.filter(({ evaluation_criteria: { actions } }) => {
    const usedBefore = used.size;
    for (const { name } of actions) used.add(name);
    const writes = actions.filter(({ name }) => /^(cancel|modify|return|exchange)_/.test(name));
    return used.size > usedBefore || writes.length >= 3 || actions.some(({ action_id }) => action_id in refusals);
  });
}

describe.skipIf(!checkData)("the retail example (skipped without ONCEWARD_CHECK_DATA)", () => {
  let stack: Stack;
  let provider: HttpProvider;

  beforeAll(async () => {
    provider = await startHttpProvider();
    stack = await startStack({ allowEgress: [provider.url] });
  });

  afterAll(async () => {
    await stack?.stop();
    provider?.close();
  });

  const runs = [true, false].flatMap((dropReplies) =>
    tasks.map((task) => ({
      task,
      dropReplies,
      replies: dropReplies ? "dropped" : "delivered",
    })),
  );

  test.concurrent.for(runs)(
    "G5: task $task.id leaves the same data as a direct replay, with replies to writes $replies",
    { timeout: 120_000 },
    async ({ task, dropReplies }, { expect }) => {
      const direct = replayDirectly(data, task);
      const { changes, answers, writesReceived, operations } = await replayThroughOnceward({
        stack,
        provider,
        data,
        task,
        dropReplies,
      });
      expect(changes).toEqual(direct.changes);
      expect(writesReceived).toBe(operations);

      // The shop keeps no record of a transfer, so nothing can settle one whose reply was lost.
      const expected = ({ action_id, name }) =>
        refusals[action_id] ??
        (dropReplies && name === "transfer_to_human_agents" ? /^unknown/ : /^(ok|confirmed_success)/);
      for (const answer of answers)
        expect.soft(`${answer.state} ${answer.reason}`, `${answer.action_id} ${answer.name}`).toMatch(expected(answer));
      expect(answers.map(({ action_id }) => action_id).filter((id) => id in refusals)).toEqual(direct.refused);
    },
  );

  test("G2: as shipped, it lets nobody read or cancel another customer's order", async () => {
    const shop = openShop(data);
    const url = provider.mount((request) => retailApi(shop, request));
    await stack.apply(exampleConfig("retail", "retail", { shop: url }), { SHOP_TOKEN: shopToken });
    const { order_id, user_id } = Object.values(data.orders).find(({ status }) => status === "pending");
    const stranger = Object.keys(data.users).find((id) => id !== user_id);
    const stateFor = async (id, tool, args) => {
      const context = { subject: { id, verified: true } };
      return (await callAndConfirm(stack.api, { org: "retail", tool, arguments: args, context })).state;
    };

    const cancellation = { order_id, reason: "no longer needed" };
    expect(await stateFor(stranger, "get_order_details", { order_id })).toBe("not_attempted");
    expect(await stateFor(stranger, "get_user_details", { user_id })).toBe("not_attempted");
    expect(await stateFor(stranger, "cancel_pending_order", cancellation)).toBe("not_attempted");
    expect(shop.changes()).toEqual({});
    expect(await stateFor(stranger, "list_all_product_types", {})).toBe("ok");
    expect(await stateFor(user_id, "cancel_pending_order", cancellation)).toBe("confirmed_success");
  });
});
