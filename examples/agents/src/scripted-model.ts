import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelAnswer } from "@onceward/client";

type Request = { tools: object[]; messages: { role: string; content: string | { content?: string }[] }[] };
type Move = { say: string } | { id: string; name: string; input: object };

/** Asks for one refund, observes it while it is unresolved, and then says what it may. */
async function nextMove({ messages }: Request): Promise<Move> {
  const id = `call_${messages.length}`;
  const last = messages.at(-1);
  const result = Array.isArray(last?.content) ? last.content[0]?.content : last?.role === "tool" && last.content;
  if (!result) return { id, name: "refund_order", input: { order_id: "o_1", amount_minor: 500 } };
  const { next, say, operationId }: ModelAnswer = JSON.parse(result);
  if (next !== "observe") return { say };
  await sleep(1500);
  return { id, name: "check_operation", input: { operation_id: operationId } };
}

function asOpenAi(move: Move) {
  const message =
    "say" in move
      ? { content: move.say }
      : {
          tool_calls: [
            { id: move.id, type: "function", function: { name: move.name, arguments: JSON.stringify(move.input) } },
          ],
        };
  const finish_reason = "say" in move ? "stop" : "tool_calls";
  return { id: "scripted", choices: [{ index: 0, finish_reason, message: { role: "assistant", ...message } }] };
}

function asAnthropic(move: Move) {
  const content = ["say" in move ? { type: "text", text: move.say } : { type: "tool_use", ...move }];
  return {
    id: "scripted",
    type: "message",
    role: "assistant",
    content,
    stop_reason: "say" in move ? "end_turn" : "tool_use",
  };
}

/** A local stand-in for a model, behind OpenAI's Chat Completions API and Anthropic's Messages API. */
export async function startScriptedModel() {
  const requests: Request[] = [];
  const server = createServer(async (incoming, response) => {
    const request = (await json(incoming)) as Request;
    requests.push(request);
    const reply = (incoming.url?.endsWith("/messages") ? asAnthropic : asOpenAi)(await nextMove(request));
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    requests,
    /** Points each SDK at it. */
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: "none", ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: "none" },
    close: () => void server.close(),
  };
}
