import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { forModel } from "@onceward/client";
import { dynamicTool, generateText, type JSONSchema7, jsonSchema, stepCountIs } from "ai";
import { conversation, instructions, maxTurns, model, question } from "./support-conversation.ts";

const { OPENAI_BASE_URL: baseURL = "https://api.openai.com/v1", OPENAI_API_KEY: apiKey } = process.env;
const provider = createOpenAICompatible({ name: "provider", baseURL, apiKey });

const catalogue = await conversation.tools<{ name: string; description: string; inputSchema: JSONSchema7 }>("mcp");
const tools = catalogue.map(({ name, description, inputSchema }) => {
  const execute = async (input: unknown) => forModel(await conversation.run({ name, arguments: input }));
  return [name, dynamicTool({ description, inputSchema: jsonSchema(inputSchema), execute })];
});

const { text } = await generateText({
  model: provider(model),
  system: instructions,
  prompt: question,
  tools: Object.fromEntries(tools),
  stopWhen: stepCountIs(maxTurns),
});
console.log(text);
