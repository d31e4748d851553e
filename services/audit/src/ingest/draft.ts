import { actor, isJsonObject, type NewEvent, serviceActor, type TrailEvent } from "@onceward/contracts";
import { newId } from "@onceward/runtime";
import { type Draft, sha256 } from "../chain/row.ts";

/** Holds events that name no organisation. No real one can have this name. */
export const strayOrg = "_stray";

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;
const orgName = /^[a-z0-9][a-z0-9_-]{0,62}$/;
const unstorable = /[\0\p{Surrogate}]/gu;
const actorKinds = new Set<string>(actor.shape.kind.options);
const maxCharacters = 256;
const latestMs = Date.UTC(9999, 0);

/**
 * Makes any event storable. One that cannot be understood is kept whole as a `trail.unreadable` row, because refusing
 * it would leave it in its outbox for ever. `place` names it the same way on every delivery.
 */
export function toDraft(event: TrailEvent, place: () => string): Draft {
  if (!isReadable(event)) return unreadable(event, place());
  return {
    id: event.id,
    at: new Date(event.at).toISOString(),
    org: event.org,
    type: storable(event.type),
    actor: { kind: event.actor.kind, id: storable(event.actor.id), name: storable(event.actor.name) },
    tool: optionalText(event.tool),
    connection: optionalText(event.connection),
    mappingVersionId: event.mappingVersionId?.toLowerCase(),
    operationId: event.operationId?.toLowerCase(),
    details: JSON.stringify(event.details),
    subject: optionalText(event.subject) ?? conversationSubject(event.personal),
    personal: event.personal ? JSON.stringify(event.personal) : undefined,
  };
}

/** Someone who is not identified yet is known by their conversation, as in the ledger. */
export function conversationSubject(personal: TrailEvent["personal"]): string | undefined {
  return typeof personal?.conversationId === "string" ? storable(`conversation:${personal.conversationId}`) : undefined;
}

/** A row in which the service itself speaks. Only these have a type that starts with `trail.`. */
export function ownDraft(org: string, type: `trail.${string}`, details: NewEvent["details"]): Draft {
  const at = new Date().toISOString();
  return { id: newId(), at, org, type, actor: serviceActor("audit"), details: JSON.stringify(details) };
}

function isReadable(event: TrailEvent): boolean {
  if (!isJsonObject(event)) return false;
  const atMs = Date.parse(event.at);
  return (
    matches(uuid, event.id) &&
    matches(orgName, event.org) &&
    atMs >= 0 &&
    atMs < latestMs &&
    typeof event.type === "string" &&
    !event.type.startsWith("trail.") &&
    actorKinds.has(event.actor?.kind) &&
    typeof event.actor.id === "string" &&
    typeof event.actor.name === "string" &&
    isOptionalId(event.mappingVersionId) &&
    isOptionalId(event.operationId) &&
    isJsonObject(event.details)
  );
}

function unreadable(event: Partial<TrailEvent> | null, place: string): Draft {
  const org = matches(orgName, event?.org) ? event?.org : undefined;
  return {
    ...ownDraft(org ?? strayOrg, "trail.unreadable", { place }),
    id: sha256(place).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5"),
    // There is no telling which parts are personal.
    subject: optionalText(event?.subject),
    personal: JSON.stringify({ event }),
  };
}

const matches = (pattern: RegExp, value: unknown) => typeof value === "string" && pattern.test(value);
const isOptionalId = (value: unknown) => value == null || (typeof value === "string" && uuid.test(value.toLowerCase()));
const storable = (text: string) => text.slice(0, maxCharacters).replace(unstorable, "\uFFFD");
const optionalText = (value: unknown) => (typeof value === "string" ? storable(value) : undefined);
