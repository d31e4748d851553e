import { type Answer, answerNotKnown, type InputOf, type Issue, isJsonObject, Problem } from "@onceward/contracts";
import { parseJson } from "@onceward/json/parse";
import type { PlatformApi } from "./nats.ts";

/** A call as a model proposes it. Some model APIs give the arguments as JSON text. */
export type ToolCall = { name: string; arguments?: unknown };

export type CallSetting = Omit<InputOf<"call">, "tool" | "arguments">;

const pausesMs = [250, 1000];
const argumentProblems = new Set(["inexact_number", "too_deep", "too_large"]);

const toCorrect = (issues: Issue[]): Answer => ({
  state: "not_attempted",
  reason: "invalid_arguments",
  next: "correct",
  say: "I have not sent that, because some of its details were not valid.",
  issues,
});

/** Whatever the model wrote, this resolves with an answer. It throws for the platform's own mistakes, such as its key. */
export async function runToolCall(api: PlatformApi, toolCall: ToolCall, setting: CallSetting): Promise<Answer> {
  const given = toolCall.arguments ?? {};
  const parsed =
    typeof given === "string"
      ? parseJson(given.trim() || "{}", { inexactNumbers: "refuse" })
      : { ok: true as const, value: given };
  if (!parsed.ok) return toCorrect([{ path: [], message: parsed.detail }]);
  if (!isJsonObject(parsed.value)) return toCorrect([{ path: [], message: "Expected a JSON object" }]);

  // The key makes a repeat find the first try's operation, even one that failed.
  const idempotencyKey = setting.idempotencyKey ?? crypto.randomUUID();
  const call = { ...setting, tool: toolCall.name, arguments: parsed.value, idempotencyKey };
  for (const pauseMs of [...pausesMs, undefined]) {
    try {
      return await api.call(call);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (isModelsMistake(error)) return toCorrect([{ path: [], message: error.message }]);
      if (error.status < 500) throw error;
      if (pauseMs !== undefined) await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }
  return answerNotKnown;
}

function isModelsMistake({ code, issues }: Problem): boolean {
  return (
    argumentProblems.has(code) || Boolean(issues?.every(({ path }) => path[0] === "tool" || path[0] === "arguments"))
  );
}
