import {
  type ConnectionVersion,
  type Definition,
  durationMs,
  type JsonObject,
  type MappingVersion,
  type NotSent,
  type OutboundRequest,
  type RemoteCall,
  type SendResult,
} from "@onceward/contracts";
import type { Scope } from "@onceward/expressions";
import { buildRequest } from "@onceward/requests";
import type { Invoker } from "../invoker.ts";
import type { Sender } from "../sending/sender.ts";

type Want = Parameters<Sender["reserve"]>[0];

/** A mapping, with the version of each connection that it is to use. */
export type Route = { version: MappingVersion; connections: Record<string, string> };

export const connectionNameOf = ({ mapping }: MappingVersion, call: RemoteCall) =>
  call.connection ?? mapping.connection;

export function definitionOf(version: MappingVersion, call: RemoteCall): Definition | undefined {
  return call.remote === undefined ? undefined : version.pinned[connectionNameOf(version, call)]?.[call.remote];
}

export async function connectionOf(
  { sender }: Invoker,
  route: Route,
  call: RemoteCall,
): Promise<ConnectionVersion | undefined> {
  const id = route.connections[connectionNameOf(route.version, call)];
  return id === undefined ? undefined : sender.connection(id);
}

/** The share of a tool's own limits that one call takes. */
export function toolLimits({ tool, mapping }: MappingVersion, caller = "anonymous"): NonNullable<Want["tool"]> {
  return { name: tool, ...mapping.rateLimit, caller };
}

const connectionDisabled: NotSent = {
  kind: "not_sent",
  reason: "invalid_request",
  detail: "The connection is disabled.",
};

export type Question = Pick<Want, "purpose" | "tool"> & {
  call: RemoteCall;
  scope: Scope;
  subject?: string;
  operationId?: string;
  /** For the tool's own call, which takes the model's arguments and the mapping's binds. */
  modelArguments?: JsonObject;
  /** Sent in place of the request that `call` would make. */
  request?: OutboundRequest;
};

/** Sends one request that changes nothing: a read, a lookup or a read-back. */
export async function askRemote(invoker: Invoker, route: Route, question: Question): Promise<SendResult> {
  const { call, scope, modelArguments, purpose, tool, subject, operationId } = question;
  const { mapping } = route.version;
  const definition = definitionOf(route.version, call);
  const built = question.request
    ? { ok: true as const, request: question.request }
    : buildRequest({ call, definition, scope, modelArguments, bind: modelArguments && mapping.bind });
  if (!built.ok) return { kind: "not_sent", reason: "invalid_request", detail: built.detail };

  const connection = await connectionOf(invoker, route, call);
  if (!connection) return connectionDisabled;
  const timeoutMs = durationMs(mapping.timeout);
  const permit = await invoker.sender.reserve({ connection, purpose, timeoutMs, tool });
  if (permit.kind === "not_sent") return permit;
  return invoker.send(permit, built.request, {
    url: connection.config.url,
    write: false,
    sendBy: performance.now() + timeoutMs,
    definition,
    subject,
    operationId,
  });
}
