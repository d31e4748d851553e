import type { Invoker } from "../invoker.ts";
import { applyNotice, findOperation } from "./apply-notice.ts";
import { type Inbox, openInbox } from "./inbox.ts";
import { receiveEvents } from "./receive-events.ts";

const eventsPerPass = 50;

export function serveHooks(invoker: Invoker): void {
  const inbox = openInbox(invoker.store);
  invoker.bus.serve({ receiveProviderEvents: (input) => receiveEvents(invoker, inbox, input) });
  invoker.every("weigh waiting events", 500, () => weighWaitingOnce(invoker, inbox));
}

/** Tries again the events that came before their operation's reply, or whose request ended half way. */
async function weighWaitingOnce(invoker: Invoker, inbox: Inbox): Promise<"more" | undefined> {
  const due = await inbox.claimDue(eventsPerPass);
  for (const { key, notice } of due) {
    try {
      const held = await findOperation(invoker, notice);
      if (held && (await applyNotice(invoker, held, notice))) await inbox.markWeighed(key);
    } catch (err) {
      invoker.log.warn({ err, org: notice.org }, "a provider's event will be weighed later");
    }
  }
  return due.length === eventsPerPass ? "more" : undefined;
}
