import type { OutboundRequest, SendResult } from "@onceward/contracts";
import { notSent } from "@onceward/egress";
import { retryAfterMsOf } from "@onceward/upstream";
import { deliver, type SendOptions } from "./deliver.ts";
import type { Want } from "./limits/claim.ts";
import type { Share } from "./limits/limiter.ts";
import type { Parts } from "./parts.ts";

export type Permit = {
  kind: "permit";
  /** Gives back the share of a permit that was not used. After `send` it does nothing. */
  release(): void;
  /** Works once, never throws, and ends within the timeout that was reserved. */
  send(request: OutboundRequest, options: SendOptions): Promise<SendResult>;
};

export function createPermit(parts: Parts, want: Want, share: Share): Permit {
  let spent = false;
  return {
    kind: "permit",
    release() {
      if (!spent) share.giveBack();
      spent = true;
    },
    async send(request, options) {
      if (spent) return notSent("invalid_request", "This permit has been used or released.");
      spent = true;
      const deadline = performance.now() + want.timeoutMs;
      const { result, head, error, renewable } = await deliver({ parts, want, options, deadline }, request, share);
      share.finish(result, head && retryAfterMsOf(head));
      // A write is not repeated with the new token, so its 401 does not show that anything is wrong.
      const status = renewable && options.write ? undefined : head?.status;
      void parts.attention.observe(want.connection, { status, error });
      return result;
    },
  };
}
