import type { Actor, ConfigChange, JsonObject, NewEvent } from "@onceward/contracts";
import { originOf, type Tool } from "../snapshot/snapshot.ts";
import type { Before, Configuration, Edit } from "./plan.ts";

type Made = { before: Before; after: Configuration; edit: Edit; actor: Actor };
type Happening = Omit<NewEvent, "org" | "actor">;

/** G7: each change is a row in the trail. A row names what changed; the versions hold the values. */
export function eventsOf(changes: ConfigChange[], made: Made): NewEvent[] {
  const { before, actor } = made;
  return changes.flatMap((change) => happenings(change, made)).map((event) => ({ ...event, org: before.org, actor }));
}

function happenings(change: ConfigChange, made: Made): Happening[] {
  const { kind, name, action } = change;
  // A path into a pinned definition is a provider's text.
  const fields = [...new Set(change.diff.map(({ path }) => path.slice(0, path[0] === "pinned" ? 1 : 2).join(".")))];
  switch (kind) {
    case "organisation": {
      const type = action === "added" ? "organisation.created" : "organisation.changed";
      return [{ type, details: { formats: made.after.formats ?? null } }];
    }
    case "connection":
      return connectionEvents(name, fields, made);
    case "tool":
      return toolEvents(change, fields, made);
  }
}

function connectionEvents(name: string, fields: string[], { before, after }: Made): Happening[] {
  const [old, current] = [before.connections.get(name), after.connections.get(name)];
  if (!current) return [{ type: "connection.removed", connection: name, details: {} }];
  const { id: versionId, config, secrets } = current;
  const details = {
    versionId,
    added: !old,
    kind: config.kind,
    origin: originOf(current),
    enabled: config.enabled,
    fields,
  };
  const sealed = Object.keys({ ...old?.secrets, ...secrets }).filter(
    (path) => old?.secrets[path]?.ciphertext !== secrets[path]?.ciphertext,
  );
  return [
    { type: "connection.changed", connection: name, details },
    ...(sealed.length > 0
      ? [{ type: "credential.changed", connection: name, details: { versionId, secrets: sealed } }]
      : []),
  ];
}

function toolEvents({ name, action }: ConfigChange, fields: string[], { before, after, edit }: Made): Happening[] {
  const { version, suspension } = after.tools.get(name) as Tool;
  const wanted = edit.tools?.get(name);
  const event = (type: string, details: JsonObject, connection = version.mapping.connection): Happening => ({
    type,
    tool: name,
    connection,
    mappingVersionId: version.id,
    details: { version: version.version, ...details },
  });
  const earlier = before.tools.get(name)?.suspension;
  switch (action) {
    case "added":
    case "changed": {
      const restores: JsonObject = wanted?.restores ? { restores: wanted.restores.version } : {};
      const { mapping, proposedTier = null } = version;
      return [event("mapping.confirmed", { tier: mapping.tier, proposedTier, fields, ...restores })];
    }
    case "removed":
      return [event("mapping.unmapped", {})];
    case "suspended": {
      const { digest = null, changes = [] } = suspension ?? {};
      const causes = changes.map(({ kind, connection, remote = null }) => ({ kind, connection, remote }));
      return [event("mapping.suspended", { digest, causes }, changes[0]?.connection)];
    }
    case "resumed":
      return [event(wanted?.acceptsDrift ? "drift.accepted" : "mapping.resumed", { digest: earlier?.digest ?? null })];
  }
}
