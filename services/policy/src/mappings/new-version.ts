import { type Actor, type Mapping, type MappingVersion, tier } from "@onceward/contracts";
import { newId } from "@onceward/runtime";
import { checkMapping } from "../checks/check-mapping.ts";
import type { Finding } from "../checks/finding.ts";
import { pin } from "../drift/pins.ts";
import type { Providers } from "../drift/suspension.ts";
import { mainCallsOf } from "./calls.ts";

type Request = {
  org: string;
  tool: string;
  mapping: Mapping;
  /** The versions whose pins it keeps. */
  inherited: MappingVersion[];
  previous?: MappingVersion;
  actor: Actor;
  now: string;
};

/** Pins and checks a mapping. There is a version only if no finding is an error. */
export function newVersion(request: Request, providers: Providers): { version?: MappingVersion; findings: Finding[] } {
  const { org, tool, mapping, inherited, previous, actor, now } = request;
  const pins = pin(mapping, inherited, providers);
  const { inputSchema, findings } = checkMapping(tool, mapping, pins.pinned, providers);
  if (!inputSchema || findings.some(({ warning }) => !warning)) return { findings };
  const version: MappingVersion = {
    id: newId(),
    org,
    tool,
    version: (previous?.version ?? 0) + 1,
    mapping,
    inputSchema,
    ...pins,
    proposedTier: proposedTierOf(mapping, providers),
    confirmedBy: actor,
    confirmedAt: now,
  };
  return { version, findings };
}

/** The highest that was proposed for any of its remotes. */
function proposedTierOf(mapping: Mapping, { listings }: Providers) {
  const proposed = mainCallsOf(mapping).map(
    ({ connection, call }) => listings.get(connection)?.tools.get(call.remote ?? "")?.proposedTier,
  );
  return tier.options.findLast((candidate) => proposed.includes(candidate));
}
