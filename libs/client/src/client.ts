import {
  type Answer,
  type CatalogueFormat,
  type InputOf,
  type JsonObject,
  type OperationSummary,
  type OutputOf,
  orgName,
  type PlatformEvent,
  parseInput,
  type Receipt,
  type WriteState,
} from "@onceward/contracts";
import { type ApiOptions, createApi } from "./api.ts";
import { createNatsApi, type NatsOptions, type PlatformApi, type QueuedCall, queueCall } from "./nats.ts";
import { eachItem } from "./pages.ts";
import { runToolCall, type ToolCall } from "./run-tool-call.ts";

export type ClientOptions = { org: string } & (ApiOptions | NatsOptions);

type Context = NonNullable<InputOf<"call">["context"]>;
export type RunOptions = Pick<Context, "confirmation" | "repeatOf"> & { idempotencyKey?: string };

/** One user's talk with the agent. It keeps nothing, so it can be made again after a restart. */
export type Conversation = {
  /** The tools that this subject may use, and `check_operation`. Name your SDK's tool type as `Tool`. */
  tools<Tool = JsonObject>(format: CatalogueFormat, options?: { strict?: boolean }): Promise<Tool[]>;
  /** Runs the model's tool call. Give the model `toolResult` or `forModel` of the answer, never the answer itself. */
  run(toolCall: ToolCall, options?: RunOptions): Promise<Answer>;
  /** Every write of this conversation, newest first. */
  operations(): Promise<OperationSummary[]>;
};

export type Client = {
  conversation(context: Pick<Context, "subject" | "conversationId">): Conversation;
  /** With `wait`, gives an unresolved operation that many seconds to change its state. */
  receipt(operationId: string, options?: { wait?: number }): Promise<Receipt>;
  /** States which outcome the user is being told. Test the `verdict`. */
  claim(operationId: string, outcome: WriteState): Promise<OutputOf<"claimOutcome">>;
  /** Never ends by itself. If it throws, call it again with the last `sequence` that you handled. */
  events(options?: { after?: string }): AsyncGenerator<PlatformEvent>;
  /** Over NATS only. The result arrives as an event with this `queueSequence`. */
  queue(call: QueuedCall): Promise<{ queueSequence: number }>;
  /** The requests underneath, which throw a `Problem` and never repeat. */
  api: PlatformApi;
};

export function createClient(options: ClientOptions): Client {
  const org = parseInput(orgName, options.org);
  const api: PlatformApi = "nats" in options ? createNatsApi(options) : createApi(options);
  return {
    api,
    conversation: (context) => openConversation(api, org, context),
    receipt: (id, { wait } = {}) => api.getOperation({ org, id, wait }),
    claim: (id, outcome) => api.claimOutcome({ org, id, outcome }),
    async *events({ after = "latest" } = {}) {
      while (true) {
        const page = await api.listEvents({ org, after, wait: 20 });
        yield* page.items;
        after = page.after;
      }
    },
    async queue(call) {
      if (!("nats" in options)) throw new TypeError("Queued calls go over NATS: pass `nats` to createClient");
      return { queueSequence: await queueCall(options, org, call) };
    },
  };
}

function openConversation(api: PlatformApi, org: string, context: Context): Conversation {
  return {
    async tools<Tool>(format: CatalogueFormat, { strict = false } = {}) {
      const { tools } = await api.getCatalogueFor({ org, context, format, strict, builtins: true });
      return tools as Tool[];
    },
    run: (toolCall, { idempotencyKey, ...more } = {}) =>
      runToolCall(api, toolCall, { org, context: { ...context, ...more }, idempotencyKey }),
    async operations() {
      const { conversationId } = context;
      if (conversationId === undefined) throw new TypeError("This conversation has no conversationId to look for");
      const found: OperationSummary[] = [];
      for await (const operation of eachItem((cursor) => api.listOperations({ org, conversationId, cursor }))) {
        found.push(operation);
      }
      return found;
    },
  };
}
