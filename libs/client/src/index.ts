export type { Answer, Claim, ModelAnswer, OperationSummary, PlatformEvent, Receipt } from "@onceward/contracts";
export { forModel, isSuccess, Problem } from "@onceward/contracts";
export { type Api, type ApiOptions, createApi } from "./api.ts";
export { type Client, type ClientOptions, type Conversation, createClient, type RunOptions } from "./client.ts";
export type { NatsConnection, NatsOptions, QueuedCall } from "./nats.ts";
export { eachItem } from "./pages.ts";
export type { ToolCall } from "./run-tool-call.ts";
export { toolResult } from "./tool-result.ts";
