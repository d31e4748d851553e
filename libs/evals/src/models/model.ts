import { type Answer, type JsonObject, Problem } from "@onceward/contracts";
import { Agent, RetryAgent, request } from "undici";
import type { z } from "zod";

/** `arguments` is an object, or JSON text as the model wrote it. */
export type ProposedCall = { id: string; name: string; arguments: unknown };

export type ModelReply = { text: string; calls: ProposedCall[] };

export type Chat = {
  say(text: string): Promise<ModelReply>;
  answer(results: { id: string; answer: Answer }[]): Promise<ModelReply>;
};

export type Model = {
  format: "openai" | "anthropic";
  name: string;
  /** Begins a conversation. `tools` are in the model's own format. */
  open(system: string, tools: JsonObject[]): Chat;
};

export type ModelOptions = { name: string; url?: string; key?: string };

// Asking a model changes nothing, so unlike a tool's write it can be repeated.
const dispatcher = new RetryAgent(new Agent(), {
  methods: ["POST"],
  statusCodes: [408, 429, 500, 502, 503, 504, 529],
  maxRetries: 5,
});

export const modelFailed = (detail: string) => new Problem(503, "model_failed", detail);

export async function ask<Reply>(
  url: string,
  headers: Record<string, string | undefined>,
  body: object,
  reply: z.ZodType<Reply>,
) {
  const options = {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
    dispatcher,
  };
  const { statusCode, text } = await request(url, options)
    .then(async ({ statusCode, body }) => ({ statusCode, text: await body.text() }))
    .catch(({ message, statusCode }) =>
      Promise.reject(modelFailed(`The model's API failed: ${statusCode ? `HTTP ${statusCode}` : message}`)),
    );
  if (statusCode !== 200) throw modelFailed(`The model's API answered HTTP ${statusCode}: ${text.slice(0, 300)}`);
  try {
    return reply.parse(JSON.parse(text));
  } catch {
    throw modelFailed(`The model's API gave a reply that is not in its format: ${text.slice(0, 300)}`);
  }
}
