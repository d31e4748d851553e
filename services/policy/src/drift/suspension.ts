import type { DriftChange, MappingVersion, Suspension } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import { diff } from "../configuration/diff.ts";
import { originOf, type Snapshot } from "../snapshot/snapshot.ts";
import type { KnownListing } from "./listings.ts";

/** The providers as far as they are known. */
export type Providers = { connections: Snapshot["connections"]; listings: Map<string, KnownListing> };

/** A tool is suspended for exactly as long as its providers differ from what its version pinned. */
export function suspensionOf(
  version: MappingVersion,
  providers: Providers,
  previous: Suspension | undefined,
  now: string,
): Suspension | undefined {
  const changes = Object.keys(version.origins).flatMap((connection) => [
    ...movesOf(version, connection, providers),
    ...driftOf(version, connection, providers, previous),
  ]);
  if (changes.length === 0) return undefined;
  const digest = digestJson(changes);
  return digest === previous?.digest ? previous : { since: previous?.since ?? now, digest, changes };
}

function movesOf({ origins }: MappingVersion, connection: string, { connections }: Providers): DriftChange[] {
  const current = connections.get(connection);
  const moved = diff(origins[connection], current && originOf(current), ["origin"]);
  return moved.length > 0 ? [{ kind: "moved", connection, diff: moved }] : [];
}

function driftOf(version: MappingVersion, connection: string, { listings }: Providers, previous?: Suspension) {
  const listing = listings.get(connection);
  // Without a listing nothing new is known, in either direction.
  if (!listing) return previous?.changes.filter((change) => change.connection === connection && change.remote) ?? [];
  return Object.entries(version.pinned[connection] ?? {}).flatMap(([remote, pinned]): DriftChange[] => {
    const offered = listing.tools.get(remote)?.definition;
    if (!offered) return [{ kind: "removed", connection, remote, diff: [] }];
    const changed = diff(pinned, offered);
    return changed.length > 0 ? [{ kind: "changed", connection, remote, diff: changed }] : [];
  });
}
