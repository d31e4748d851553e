import { catalogueFormat, limits, type MappingVersion } from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";
import { maxTools } from "@onceward/schemas";
import { isSame } from "../configuration/diff.ts";
import type { Configuration } from "../configuration/plan.ts";
import { identityRuleOf } from "../decisions/identity-rule.ts";
import { constantsIn, mainCallsOf } from "../mappings/calls.ts";
import { mappedTools } from "../snapshot/snapshot.ts";
import { checkReads } from "./check-reads.ts";
import { error, type Findings, warning } from "./finding.ts";

const maxima = { connections: 100, tools: limits.toolsPerServer };

/** Comes before all other checks, whose cost it bounds. */
export function* checkSize(counts: Record<keyof typeof maxima, number>): Findings {
  for (const part of ["connections", "tools"] as const) {
    if (counts[part] > maxima[part]) yield error([part], `An organisation has at most ${maxima[part]} ${part}`);
  }
}

/** The checks that no single connection or mapping can fail alone. `changed` names the tools with a new version. */
export function* checkOrganisation(organisation: Configuration, changed: Set<string>): Findings {
  const versions = mappedTools(organisation).map(({ version }) => version);
  yield* checkQuota(organisation);
  yield* checkToolCount(versions.length, organisation);
  yield* checkDisabled(versions, organisation);
  yield* checkReads(versions, changed, organisation);
  yield* checkSiblings(versions);
}

function* checkQuota({ connections, mcpConnections }: Configuration): Findings {
  const servers = [...connections.values()].filter(({ config }) => config.kind === "mcp");
  for (const { name, org } of servers.slice(mcpConnections)) {
    yield error(
      ["connections", name],
      `The organisation's quota of MCP connections is ${mcpConnections}. The operator can raise it: ` +
        `onceward orgs set ${org} --mcp-connections ${servers.length}`,
    );
  }
}

function* checkToolCount(count: number, { formats = catalogueFormat.options }: Configuration): Findings {
  const exceeded = formats.filter((format) => count > maxTools[format]);
  if (exceeded.length === 0) return;
  const allowed = exceeded.map((format) => `${format} (${maxTools[format]})`).join(", ");
  yield error(
    ["tools"],
    `${count} tools are more than ${allowed} allow. Map fewer, or list in \`formats\` those that you use`,
  );
}

function* checkDisabled(versions: MappingVersion[], { connections }: Configuration): Findings {
  for (const name of new Set(versions.map(({ mapping }) => mapping.connection))) {
    if (connections.get(name)?.config.enabled) continue;
    yield warning(["connections", name], "Its tools are not offered until it has `enabled: true`");
  }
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
