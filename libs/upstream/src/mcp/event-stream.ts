import { createParser, type EventSourceMessage } from "eventsource-parser";

export type EventStream = ReturnType<typeof readEvents>;

/** Reads server-sent events from bytes, however they are cut. */
export function readEvents(onEvent: (event: EventSourceMessage) => void) {
  const decoder = new TextDecoder();
  const resumption: { lastEventId?: string; retryMs?: number } = {};
  const parser = createParser({
    onEvent(event) {
      resumption.lastEventId = event.id ?? resumption.lastEventId;
      onEvent(event);
    },
    onRetry(retryMs) {
      resumption.retryMs = retryMs;
    },
  });
  return {
    resumption,
    feed: (chunk: Buffer) => parser.feed(decoder.decode(chunk, { stream: true })),
    /** Takes a last event that lacks its blank line. If that was cut short, it is not JSON and is no place to resume. */
    finish(): void {
      const { lastEventId } = resumption;
      parser.feed("\n\n");
      resumption.lastEventId = lastEventId;
    },
  };
}
