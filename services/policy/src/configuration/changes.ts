import type { ConfigChange, MappingVersion } from "@onceward/contracts";
import type { StoredConnection, Tool } from "../snapshot/snapshot.ts";
import { diff } from "./diff.ts";
import type { Before, Configuration } from "./plan.ts";

/** The entries that differ between two maps, which share the object of whatever did not change. */
export function differing<Value>(before: Map<string, Value>, after: Map<string, Value>) {
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((name) => ({ name, before: before.get(name), after: after.get(name) }))
    .filter((entry) => entry.before !== entry.after);
}

/** What a plan changes, as a person would put it. */
export function changesOf(before: Before, after: Configuration, isNew: boolean): ConfigChange[] {
  const formats = diff(before.formats, after.formats, ["formats"]);
  const own: ConfigChange = {
    kind: "organisation",
    name: before.org,
    action: isNew ? "added" : "changed",
    diff: formats,
  };
  return [
    ...(isNew || formats.length > 0 ? [own] : []),
    ...differing(before.connections, after.connections).map(connectionChange),
    ...differing(before.tools, after.tools).flatMap(toolChanges),
  ];
}

type Entry<Value> = { name: string; before?: Value; after?: Value };

function connectionChange({ name, before, after }: Entry<StoredConnection>): ConfigChange {
  if (!before || !after) return { kind: "connection", name, action: after ? "added" : "removed", diff: [] };
  const replaced = Object.entries(after.secrets)
    .filter(([path, { ciphertext }]) => before.secrets[path] && before.secrets[path].ciphertext !== ciphertext)
    .map(([path]) => ({ path: path.split("."), before: "(sealed)", after: "(sealed again)" }));
  return { kind: "connection", name, action: "changed", diff: [...diff(before.config, after.config), ...replaced] };
}

function toolChanges({ name, before, after }: Entry<Tool>): ConfigChange[] {
  const change = (action: ConfigChange["action"], differences: ConfigChange["diff"] = []): ConfigChange[] => [
    { kind: "tool", name, action, diff: differences },
  ];
  if (!after?.mapped) return change("removed");
  const suspension = after.suspension?.changes.flatMap((each) => each.diff);
  if (!before?.mapped) return [...change("added"), ...(suspension ? change("suspended", suspension) : [])];
  return [
    ...(before.version === after.version ? [] : change("changed", versionDiff(before.version, after.version))),
    ...(suspension && after.suspension !== before.suspension ? change("suspended", suspension) : []),
    ...(!suspension && before.suspension ? change("resumed") : []),
  ];
}

/** Pins that both versions hold are compared too, since accepting drift changes nothing else. */
export function versionDiff(before: MappingVersion, after: MappingVersion) {
  const repinned = diff(before.pinned, after.pinned, ["pinned"]).filter(({ path }) => path.length > 3);
  const moved = diff(before.origins, after.origins, ["origins"]).filter((each) => each.before && each.after);
  return [...diff(before.mapping, after.mapping), ...repinned, ...moved];
}
