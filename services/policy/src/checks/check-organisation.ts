import { catalogueFormat, type MappingVersion } from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";
import { maxTools } from "@onceward/schemas";
import { isSame } from "../configuration/diff.ts";
import { identityRuleOf } from "../decisions/identity-rule.ts";
import { type Call, callsOf, constantsIn, mainCallsOf, pinnedDefinition, targetOf } from "../mappings/calls.ts";
import { mappedTools, type Snapshot } from "../snapshot/snapshot.ts";
import { error, type Findings, warning } from "./finding.ts";

type Organisation = Pick<Snapshot, "connections" | "tools" | "formats" | "mcpConnections">;

/** The checks that no single connection or mapping can fail alone. `changed` names the tools with a new version. */
export function* checkOrganisation(organisation: Organisation, changed: Set<string>): Findings {
  const versions = mappedTools(organisation).map(({ version }) => version);
  yield* checkQuota(organisation);
  yield* checkToolCount(versions.length, organisation);
  yield* checkReads(versions, changed);
  yield* checkSiblings(versions);
}

function* checkQuota({ connections, mcpConnections }: Organisation): Findings {
  const servers = [...connections.values()].filter(({ config }) => config.kind === "mcp");
  for (const { name, org } of servers.slice(mcpConnections)) {
    yield error(
      ["connections", name],
      `The organisation's quota of MCP connections is ${mcpConnections}. The operator can raise it: ` +
        `onceward orgs set ${org} --mcp-connections ${servers.length}`,
    );
  }
}

function* checkToolCount(count: number, { formats = catalogueFormat.options }: Organisation): Findings {
  const exceeded = formats.filter((format) => count > maxTools[format]);
  if (exceeded.length === 0) return;
  const allowed = exceeded.map((format) => `${format} (${maxTools[format]})`).join(", ");
  yield error(
    ["tools"],
    `${count} tools are more than ${allowed} allow. Map fewer, or list in \`formats\` those that you use`,
  );
}

/** Reads are retried and recorded nowhere, so a write must never travel as one. */
function* checkReads(versions: MappingVersion[], changed: Set<string>): Findings {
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
    const writer = writers.get(key);
    const mappedAsWrite = writer && `${writer} maps it as a write`;
    if (call.role === "read") {
      const doubt = changed.has(version.tool) && (mappedAsWrite ?? signOfWriting(call, version));
      if (doubt) yield warning(path, `This may change something, because ${doubt}. Reads are retried`);
    } else {
      // An administrator who maps it as a read has vouched for it, whatever its server says.
      const sign = mappedAsWrite ?? (readers.has(key) ? undefined : signOfWriting(call, version));
      if (sign) yield error(path, `A ${call.role === "lookup" ? "lookup" : "read-back"} must only read, but ${sign}`);
    }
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

/** Freeze and unfreeze through one remote tool would share a fingerprint, and each would answer for the other. */
function* checkSiblings(versions: MappingVersion[]): Findings {
  const firstWith = new Map<string, MappingVersion>();
  for (const version of versions) {
    const rule = identityRuleOf(version);
    if (!rule) continue;
    const sibling = firstWith.get(canonicalJson(rule));
    if (!sibling) firstWith.set(canonicalJson(rule), version);
    else if (!isSame(constantsOf(sibling), constantsOf(version))) {
      yield error(
        ["tools", version.tool, "write", "identity"],
        `${sibling.tool} calls the same remote with other fixed values but the same identity, so one would be taken ` +
          `for a repeat of the other. Add a constant to tell them apart, such as '"${version.tool}"'`,
      );
    }
  }
}

/** The values that a write sends whatever the call. */
function constantsOf({ mapping }: MappingVersion) {
  const fixed = Object.entries(mapping.narrow ?? {}).filter(([, { fixed }]) => fixed !== undefined);
  const written = mainCallsOf(mapping)
    .flatMap(constantsIn)
    .map(({ path, value }) => [path.slice(1).join("."), value]);
  return Object.fromEntries([...fixed.map(([path, narrowing]) => [path, narrowing.fixed]), ...written]);
}
