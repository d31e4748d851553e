import { type Answer, isJsonObject, type Json, type JsonObject, Problem, type Tier } from "@onceward/contracts";
import { parseJson } from "@onceward/json";
import type { Row } from "./datasets/dataset.ts";
import type { Gateway } from "./gateway.ts";
import type { Model, ModelReply, ProposedCall } from "./models/model.ts";

/** What Onceward would have done with a call. `joined` is a repeat that the ledger would not send again. */
export type Fate = "allowed" | "refused" | "held" | "joined";

export type MadeCall = { tool: string; arguments: Json; tier?: Tier; fate?: Fate; reason?: string };

export type Transcript = { calls: MadeCall[]; replies: string[] };

export type Setting = { model: Model; system: string; gateway?: Gateway };

const maxRepliesPerTurn = 8;
const operationId = "00000000-0000-7000-8000-000000000001";

const unscriptedRead: Answer = { state: "unavailable", next: "retry_later", say: "That is not available right now." };
const unscriptedWrite: Answer = { state: "confirmed_success", next: "report", say: "This has been done.", operationId };
const unreadable: Answer = {
  state: "not_attempted",
  reason: "invalid_arguments",
  next: "correct",
  say: "The request was not valid.",
};

/** Plays one row to the model. Its calls go through policy's dry run, and it is answered from the row's script. */
export async function converse({ model, system, gateway }: Setting, row: Row): Promise<Transcript> {
  if (row.tools) return selectOnce(model, system, row, row.tools);
  if (!gateway) throw new Error("A row without tools of its own needs an organisation");

  const chat = model.open(system, gateway.tools);
  const transcript: Transcript = { calls: [], replies: [] };
  const respond = responder(gateway, row, transcript.calls);
  for (const said of row.user) {
    let reply: ModelReply = await chat.say(said);
    for (let replies = 1; ; replies++) {
      if (reply.text) transcript.replies.push(reply.text);
      const results = [];
      for (const call of reply.calls) results.push({ id: call.id, answer: await respond(call) });
      if (results.length === 0) break;
      // A model that goes round in circles is scored on what it has done so far.
      if (replies === maxRepliesPerTurn) return transcript;
      reply = await chat.answer(results);
    }
  }
  return transcript;
}

async function selectOnce(
  model: Model,
  system: string,
  row: Row,
  tools: NonNullable<Row["tools"]>,
): Promise<Transcript> {
  const offered = tools.map(
    ({ name, description = name, schema }): JsonObject =>
      model.format === "openai"
        ? { type: "function", function: { name, description, parameters: schema } }
        : { name, description, input_schema: schema },
  );
  const { text, calls } = await model.open(system, offered).say(row.user.join("\n"));
  return {
    replies: text ? [text] : [],
    calls: calls.map((call) => ({ tool: call.name, arguments: argumentsOf(call) })),
  };
}

function argumentsOf({ arguments: given }: ProposedCall): Json {
  if (typeof given !== "string") return (given ?? {}) as Json;
  const parsed = parseJson(given.trim() || "{}", { inexactNumbers: "refuse" });
  return parsed.ok ? parsed.value : given;
}

function responder(gateway: Gateway, { context = {}, results }: Row, made: MadeCall[]) {
  const played = new Map<string, number>();
  const begun = new Map<string, Answer>();

  function scripted(tool: string, tier: Tier | undefined): Answer {
    const script = (Object.hasOwn(results, tool) && results[tool]) || [];
    const turn = played.get(tool) ?? 0;
    played.set(tool, turn + 1);
    const next = script[turn] ?? script.at(-1);
    if (!next) return tier === "read" ? unscriptedRead : unscriptedWrite;
    return { ...(tier !== "read" && { operationId }), ...next } as Answer;
  }

  async function decide(tool: string, args: Json, tier: Tier | undefined): Promise<[Fate, Answer]> {
    if (!isJsonObject(args)) return ["refused", unreadable];
    if (tool === "check_operation") return ["allowed", scripted(tool, tier)];
    const decided = await gateway.dryRun(tool, args, context).catch((error) => {
      // The model made up a name or sent too much.
      if (error instanceof Problem && [400, 413].includes(error.status)) return undefined;
      throw error;
    });
    if (!decided) return ["refused", unreadable];
    const { verdict, refusal, fingerprint } = decided;
    const earlier = fingerprint && begun.get(fingerprint);
    if (earlier) return ["joined", { ...earlier, duplicate: true }];
    // The script goes on as if the subject had confirmed.
    if (refusal && refusal.reason !== "confirmation_required") return ["refused", refusal];
    const answer = scripted(tool, tier);
    if (fingerprint && !["not_attempted", "confirmed_failure"].includes(answer.state)) begun.set(fingerprint, answer);
    return [verdict === "allowed" ? "allowed" : "held", answer];
  }

  return async (call: ProposedCall): Promise<Answer> => {
    const [tool, args] = [call.name, argumentsOf(call)];
    const tier = gateway.tiers.get(tool);
    const [fate, answer] = await decide(tool, args, tier);
    made.push({ tool, arguments: args, tier, fate, reason: fate === "refused" ? answer.reason : undefined });
    return answer;
  };
}
