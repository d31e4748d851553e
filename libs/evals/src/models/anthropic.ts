import { toolResult } from "@onceward/client";
import { z } from "zod";
import { ask, type Model, type ModelOptions, modelFailed } from "./model.ts";

const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
});
const message = z.object({ content: z.array(block), stop_reason: z.string().nullish() });

const maxTokens = 4096;

/** Anthropic's Messages API. */
export function anthropicModel({ name, url = "https://api.anthropic.com/v1", key }: ModelOptions): Model {
  const endpoint = `${url.replace(/\/$/, "")}/messages`;
  const headers = { "x-api-key": key, "anthropic-version": "2023-06-01" };
  return {
    format: "anthropic",
    name,
    open(system, tools) {
      const messages: object[] = [];

      async function next(said: unknown) {
        messages.push({ role: "user", content: said });
        const body = { model: name, max_tokens: maxTokens, system: system || undefined, messages, tools };
        const { content, stop_reason } = await ask(endpoint, headers, body, message);
        if (stop_reason === "max_tokens") throw modelFailed("The model's reply was cut off.");
        // The API refuses a history that holds an empty message.
        if (content.length > 0) messages.push({ role: "assistant", content });
        return {
          text: content.flatMap(({ text }) => text ?? []).join("\n"),
          calls: content.flatMap(({ type, id = "", name = "", input }) =>
            type === "tool_use" ? { id, name, arguments: input } : [],
          ),
        };
      }

      return {
        say: next,
        answer: (results) => next(results.map(({ id, answer }) => toolResult.anthropic(id, answer))),
      };
    },
  };
}
