import { type Definition, isJsonObject, type Mapping, type Proof } from "@onceward/contracts";
import { checkRequest } from "@onceward/requests";
import type { KnownListing } from "../drift/listings.ts";
import type { Providers } from "../drift/suspension.ts";
import { boundPaths, type Call, callsOf, type Pins, pinnedDefinition } from "../mappings/calls.ts";
import { below, error, type Findings } from "./finding.ts";
import { suggest } from "./suggest.ts";

type CheckedCall = Call & { proof?: Proof };

/** Checks that each call names a connection and something that it offers, with arguments that fit. */
export function* checkCalls(mapping: Mapping, pins: Pins, providers: Providers): Findings {
  const unknownConnection = (name: string) =>
    `There is no connection ${name}${suggest(name, [...providers.connections.keys()])}`;
  if (!providers.connections.has(mapping.connection))
    yield error(["connection"], unknownConnection(mapping.connection));
  for (const call of callsOf(mapping)) {
    if (providers.connections.has(call.connection)) yield* checkCall(call, pins, providers);
    else if (call.connection !== mapping.connection) {
      yield error([...call.path, "connection"], unknownConnection(call.connection));
    }
  }
}

function* checkCall(checked: CheckedCall, pins: Pins, { connections, listings }: Providers): Findings {
  const { call, path, connection, proof } = checked;
  const isHttp = connections.get(connection)?.config.kind === "http";
  if (isHttp && proof?.idempotencyKey && "meta" in proof.idempotencyKey) {
    yield error(path, "An HTTP request has no _meta. Send the idempotency key as a `header` or an `argument`");
  }
  if (call.request) {
    if (!isHttp)
      yield error([...path, "request"], `${connection} is an MCP server: name one of its tools in \`remote\``);
    if (call.remote || call.arguments) yield error([...path, "request"], "Give `request` or `remote`, not both");
    return yield* below([...path, "request"], checkRequest(call.request, boundPaths(checked)));
  }
  if (call.remote === undefined) return yield error(path, "Name the tool to call in `remote`, or write a `request`");

  const definition = pinnedDefinition(pins, connection, call.remote);
  if (!definition)
    return yield error([...path, "remote"], whyMissing(call.remote, connection, listings.get(connection)));
  // Where the model supplies the arguments, they are checked while its schema is built.
  if (call.arguments || path.length > 0) yield* checkArguments(checked, definition);
}

function whyMissing(remote: string, connection: string, listing: KnownListing | undefined): string {
  if (!listing) return `The tools of ${connection} have not been discovered, so ${remote} cannot be pinned`;
  const reason = listing.content.setAside.find(({ name }) => name === remote)?.reason;
  if (reason) return `The definition of ${remote} cannot be used: ${reason}`;
  return `${connection} offers no tool ${remote}${suggest(remote, [...listing.tools.keys()])}`;
}

function* checkArguments(checked: CheckedCall, { name, inputSchema }: Definition): Findings {
  const { properties, required, additionalProperties, ...rest } = inputSchema;
  const declared = isJsonObject(properties) ? Object.keys(properties) : [];
  const head = (path: string) => (declared.includes(path) ? path : path.replace(/[.[].*/, ""));
  const given = [
    ...Object.keys(checked.call.arguments ?? {}).map((key) => ({ key, path: ["arguments", key] })),
    ...boundPaths(checked).map((bound) => ({
      key: head(bound),
      path: checked.bind?.[bound] === undefined ? [] : ["bind", bound],
    })),
  ];

  const takesOthers =
    !properties ||
    additionalProperties ||
    ["allOf", "anyOf", "oneOf", "$ref", "patternProperties"].some((key) => key in rest);
  for (const { key, path } of takesOthers ? [] : given) {
    if (!declared.includes(key)) {
      yield error([...checked.path, ...path], `${name} has no argument ${key}${suggest(key, declared)}`);
    }
  }
  const missing = Array.isArray(required) ? required.filter((wanted) => !given.some(({ key }) => key === wanted)) : [];
  if (missing.length > 0) yield error([...checked.path, "arguments"], `${name} also requires ${missing.join(", ")}`);
}
