import { type Actor, id as operationId } from "@onceward/contracts";
import type { Invoker } from "../invoker.ts";
import type { Held } from "../ledger/clock.ts";
import type { Operation } from "../operation/operation.ts";
import { type Notice, stepsConcerned, weighEvent } from "./weigh-event.ts";

const uuidLength = 36;

/** The operation that an event is about, if it was sent to the server that the event comes from. */
export async function findOperation({ ledger, sender }: Invoker, notice: Notice): Promise<Held | undefined> {
  const { org, connection, reference, origin } = notice;
  // A step's key starts with its operation's id.
  const id = operationId.safeParse(notice.operation?.slice(0, uuidLength)).data;
  const byReference = reference === undefined ? undefined : await ledger.findByReference(org, connection, reference);
  const held = byReference ?? (id === undefined ? undefined : await ledger.find(org, id));
  if (!held || stepsConcerned(held.operation, notice).length === 0) return undefined;
  const sentTo = await sender.connection(held.operation.connections[connection] as string);
  return new URL(sentTo.config.url).origin === origin ? held : undefined;
}

/** Records the event as evidence. False if it has to wait. */
export async function applyNotice({ ledger, policy }: Invoker, held: Held, notice: Notice): Promise<boolean> {
  const version = await policy.mappingVersion(held.operation.decision.mappingVersionId);
  const actor: Actor = { kind: "provider", id: notice.connection, name: notice.connection };
  // No failure moves a step while it is being sent again, so news of one would be lost on it.
  const mustWait = (operation: Operation) => operation.steps.some(({ state }) => state === "resending");
  const { changed, operation } = await ledger.change(
    held,
    (operation, now) => (mustWait(operation) ? operation : weighEvent(operation, version, notice, now)),
    { change: "provider_event", actor },
  );
  return changed || !mustWait(operation);
}
