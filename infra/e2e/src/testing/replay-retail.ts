import type { Stack } from "../harness/index.ts";
import type { HttpProvider } from "./http-provider.ts";
import { retailApi, shopToken } from "./retail-api.ts";
import { openShop, Refused } from "./retail-shop.ts";
import { callAndConfirm, exampleConfig } from "./worked-examples.ts";

const actionsOf = (task) => task.evaluation_criteria.actions;

/** Straight against the shop's own functions, so that nothing of the mappings is shared with the replay under test. */
export function replayDirectly(data, task) {
  const shop = openShop(data);
  const refused = [];
  for (const { action_id, name, arguments: args } of actionsOf(task)) {
    try {
      shop.tools[name](args);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      refused.push(action_id);
    }
  }
  return { changes: shop.changes(), refused };
}

/** Many tasks leave the lookup out of their reference actions, and only say who is speaking. */
function emailOfSpeaker({ users }, task): string {
  const known = task.user_scenario.instructions.known_info;
  const clues = ({ user_id, email, name, address }) =>
    [user_id, email, `${name.first_name} ${name.last_name}`, address.zip].filter((clue) => known.includes(clue))
      .length + (known.includes(user_id) || known.includes(email) ? 2 : 0);
  return Object.values(users).reduce((best, user) => (clues(user) > clues(best) ? user : best)).email;
}

type Replay = { stack: Stack; provider: HttpProvider; data: object; task: object; dropReplies: boolean };

/** Plays the agent and its platform for one task, in an organisation and a shop of the task's own. */
export async function replayThroughOnceward({ stack: { api }, provider, data, task, dropReplies }: Replay) {
  const shop = openShop(data);
  let writesReceived = 0;
  const url = provider.mount((request) => {
    const answer = retailApi(shop, request);
    if (request.method === "GET") return answer;
    writesReceived++;
    return dropReplies ? "drop" : answer;
  });
  const org = `task-${task.id}-${dropReplies ? "dropped" : "answered"}`;
  const config = exampleConfig("retail", org, { shop: url });
  config.connections.shop.auth.token = shopToken;
  await api.applyConfig(config);

  const context = { conversationId: org, subject: undefined };
  async function act(tool: string, { user_id: _setByTheServer, ...args }) {
    const call = { org, tool, arguments: args, context };
    const answer = await callAndConfirm(api, call);
    if (answer.data?.user_id) context.subject = { id: answer.data.user_id, verified: true };
    if (answer.state !== "unknown") return answer;
    // Models retry. Whatever that is told, it must not reach the shop.
    await callAndConfirm(api, call);
    if (tool === "transfer_to_human_agents") return answer;
    return (await api.getOperation({ org, id: answer.operationId, wait: 60 })).answer;
  }

  const answers = [];
  for (const { action_id, name, arguments: args } of actionsOf(task)) {
    if (!context.subject && !name.startsWith("find_"))
      await act("find_user_id_by_email", { email: emailOfSpeaker(data, task) });
    answers.push({ action_id, name, ...(await act(name, args)) });
  }
  const operations = (await api.listOperations({ org })).items.length;
  return { changes: shop.changes(), answers, writesReceived, operations };
}
