import { type NotSentReason, version } from "@onceward/contracts";
import { type Head, NotSentError } from "@onceward/egress";

export type HeaderMap = Record<string, string>;

/** One try at a request. Times are on the clock of `performance.now()`. */
export type Attempt = {
  deadline: number;
  /** Goes on every request, the handshake included. Names are in lower case. */
  credential: HeaderMap;
  /** Goes on the request itself and nothing else, because subjects share a session. */
  subject?: HeaderMap;
  write?: boolean;
  sendBy?: number;
  beforeFirstByte?: () => void;
  /** Sees each response, the handshake's included. */
  onResponse?: (head: Head) => void;
};

export const commonHeaders = { "user-agent": `onceward/${version}`, "accept-encoding": "identity" };

/** The same attempt, for a request that serves the main one. It has no subject, and is no write. */
export const aside = ({ credential, onResponse }: Attempt, deadline: number): Attempt => ({
  credential,
  onResponse,
  deadline,
});

/** Waits for preparation that is shared with other callers, but no longer than this caller can. */
export async function within<Result>(work: Promise<Result>, deadline: number, reason: NotSentReason, detail: string) {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_resolve, reject) => {
    timer = setTimeout(() => reject(new NotSentError(reason, detail)), deadline - performance.now());
  });
  return Promise.race([work, expiry]).finally(() => clearTimeout(timer));
}
