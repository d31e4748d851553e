import type { MappingVersion } from "@onceward/contracts";
import type { Providers } from "../drift/suspension.ts";
import { type Call, callsOf, pinnedDefinition, targetOf } from "../mappings/calls.ts";
import { error, type Findings, warning } from "./finding.ts";

/** Reads are retried and leave no intent, so a write must never travel as one. */
export function* checkReads(versions: MappingVersion[], changed: Set<string>, { listings }: Providers): Findings {
  const calls = versions.flatMap((version) =>
    callsOf(version.mapping).map((call) => ({
      call,
      version,
      key: `${call.connection} ${targetOf(call, version.pinned)}`,
    })),
  );
  const toolsThat = (...roles: Call["role"][]) =>
    new Map(calls.filter(({ call }) => roles.includes(call.role)).map(({ key, version }) => [key, version.tool]));
  const [writers, readers] = [toolsThat("write", "compensation"), toolsThat("read")];

  for (const { call, version, key } of calls) {
    if (call.role === "write" || call.role === "compensation") continue;
    const path = ["tools", version.tool, ...call.path, call.call.request ? "request" : "remote"];
    const mappedAsWrite = writers.has(key) ? `${writers.get(key)} maps it as a write` : undefined;
    const evidence = mappedAsWrite ?? signOfWriting(call, version);
    // An administrator who maps it as a read has vouched for it, whatever its server says.
    if (call.role !== "read" && (mappedAsWrite || (evidence && !readers.has(key)))) {
      yield error(path, `A ${call.role === "lookup" ? "lookup" : "read-back"} must only read, but ${evidence}`);
      continue;
    }
    const proposed = listings.get(call.connection)?.tools.get(call.call.remote ?? "")?.proposedTier ?? "read";
    const doubt = evidence ?? (proposed !== "read" && `the tier ${proposed} was proposed for it`);
    if (doubt && changed.has(version.tool))
      yield warning(path, `This may change something: ${doubt}. Reads are retried`);
  }
}

function signOfWriting({ call, connection }: Call, { pinned }: MappingVersion): string | undefined {
  const definition = pinnedDefinition(pinned, connection, call.remote);
  const method = (call.request ?? definition?.http)?.method.toUpperCase();
  if (method) return ["PUT", "PATCH", "DELETE"].includes(method) ? `its method is ${method}` : undefined;
  const { readOnlyHint, destructiveHint } = definition?.annotations ?? {};
  const writes = readOnlyHint === false || (readOnlyHint !== true && destructiveHint === true);
  return writes ? "its server says that it writes" : undefined;
}
