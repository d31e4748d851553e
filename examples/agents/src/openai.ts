import { toolResult } from "@onceward/client";
import OpenAI from "openai";
import { conversation, instructions, maxTurns, model, question } from "./support-conversation.ts";

const openai = new OpenAI();
const tools = await conversation.tools<OpenAI.ChatCompletionTool>("openai");
const messages: OpenAI.ChatCompletionMessageParam[] = [
  { role: "system", content: instructions },
  { role: "user", content: question },
];

for (let turn = 0; turn < maxTurns; turn++) {
  const message = (await openai.chat.completions.create({ model, messages, tools })).choices[0]?.message;
  if (message?.content) console.log(message.content);
  if (!message?.tool_calls?.length) break;
  messages.push(message);
  for (const call of message.tool_calls) {
    if (call.type === "function") messages.push(toolResult.openai(call.id, await conversation.run(call.function)));
  }
}
