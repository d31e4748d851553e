import type { Mapping, MappingVersion } from "@onceward/contracts";
import { callsOf, connectionsOf, pinnedDefinition } from "../mappings/calls.ts";
import { originOf } from "../snapshot/snapshot.ts";
import type { Providers } from "./suspension.ts";

/**
 * Pins everything that a mapping reaches. What one of the `inherited` versions pinned stays pinned, first come first
 * served, so that editing a mapping never accepts drift. Whatever cannot be found is left for the checks to report.
 */
export function pin(
  mapping: Mapping,
  inherited: MappingVersion[],
  { connections, listings }: Providers,
): Pick<MappingVersion, "pinned" | "origins"> {
  const calls = callsOf(mapping);
  const names = connectionsOf(mapping);

  function pinsOf(connection: string) {
    return calls.flatMap(({ call: { remote }, connection: used }) => {
      if (used !== connection || remote === undefined) return [];
      const definition =
        inherited.map(({ pinned }) => pinnedDefinition(pinned, connection, remote)).find(Boolean) ??
        listings.get(connection)?.tools.get(remote)?.definition;
      return definition ? [[remote, definition] as const] : [];
    });
  }

  function originsOf(connection: string) {
    const current = connections.get(connection);
    const kept = inherited.find(({ origins }) => Object.hasOwn(origins, connection))?.origins[connection];
    return current ? [[connection, kept ?? originOf(current)] as const] : [];
  }

  return {
    pinned: Object.fromEntries(names.map((connection) => [connection, Object.fromEntries(pinsOf(connection))])),
    origins: Object.fromEntries(names.flatMap(originsOf)),
  };
}
