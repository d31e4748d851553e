import Anthropic from "@anthropic-ai/sdk";
import { toolResult } from "@onceward/client";
import { conversation, instructions, maxTurns, model, question } from "./support-conversation.ts";

const anthropic = new Anthropic();
const tools = await conversation.tools<Anthropic.Tool>("anthropic");
const messages: Anthropic.MessageParam[] = [{ role: "user", content: question }];

for (let turn = 0; turn < maxTurns; turn++) {
  const { content } = await anthropic.messages.create({
    model,
    max_tokens: 1024,
    system: instructions,
    messages,
    tools,
  });
  const results: Anthropic.ToolResultBlockParam[] = [];
  for (const block of content) {
    if (block.type === "text") console.log(block.text);
    if (block.type === "tool_use") {
      results.push(
        toolResult.anthropic(block.id, await conversation.run({ name: block.name, arguments: block.input })),
      );
    }
  }
  if (results.length === 0) break;
  messages.push({ role: "assistant", content }, { role: "user", content: results });
}
