import { toolResult } from "@onceward/client";
import { z } from "zod";
import { ask, type Model, type ModelOptions, modelFailed } from "./model.ts";

const toolCall = z.looseObject({ id: z.string(), function: z.object({ name: z.string(), arguments: z.unknown() }) });
const message = z.looseObject({ content: z.string().nullish(), tool_calls: z.array(toolCall).nullish() });
const completion = z.object({
  choices: z.tuple([z.object({ message, finish_reason: z.string().nullish() })], z.unknown()),
});

/** Any server that speaks OpenAI's Chat Completions. */
export function openAiModel({ name, url = "https://api.openai.com/v1", key }: ModelOptions): Model {
  const endpoint = `${url.replace(/\/$/, "")}/chat/completions`;
  return {
    format: "openai",
    name,
    open(system, tools) {
      const messages: object[] = system ? [{ role: "system", content: system }] : [];

      async function next(...added: object[]) {
        messages.push(...added);
        const body = { model: name, messages, tools: tools.length > 0 ? tools : undefined };
        const [{ message, finish_reason }] = (
          await ask(endpoint, { authorization: key && `Bearer ${key}` }, body, completion)
        ).choices;
        // Scoring a reply that was cut off would pass the model off as quiet.
        if (finish_reason === "length") throw modelFailed("The model's reply was cut off.");
        messages.push(message);
        return {
          text: message.content ?? "",
          calls: (message.tool_calls ?? []).map((call) => ({ id: call.id, ...call.function })),
        };
      }

      return {
        say: (content) => next({ role: "user", content }),
        answer: (results) => next(...results.map(({ id, answer }) => toolResult.openai(id, answer))),
      };
    },
  };
}
