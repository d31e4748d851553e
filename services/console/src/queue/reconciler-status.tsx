import type { OutputOf } from "@onceward/contracts";
import { useApi } from "../api/queries.ts";
import { Facts } from "../ui/page.tsx";
import { Relative } from "../ui/time.tsx";
import { humanise, number, span } from "../ui/words.ts";

export const useReconcilerHealth = () => useApi("getReconcilerHealth", {}, { everyMs: 10_000 });

export function healthReadings({ heartbeatAt, checksDue, longestDueMs, outboxes }: OutputOf<"getReconcilerHealth">) {
  const lags = outboxes.map(({ service, oldestMs }) => [
    `${humanise(service)} outbox lag`,
    oldestMs === undefined ? "No answer" : span(oldestMs),
  ]);
  return {
    "Reconciler heartbeat": heartbeatAt ? <Relative at={heartbeatAt} /> : "Never",
    "Checks due": checksDue > 0 ? `${number(checksDue)}, for ${span(longestDueMs)}` : "0",
    ...Object.fromEntries(lags),
  };
}

/** An empty queue is good news only while something is looking. */
export function ReconcilerStatus() {
  const { data, error } = useReconcilerHealth();
  if (!data && !error) return null;
  const isWell = !error && data?.healthy;
  const trouble = error ? "The reconciler does not answer" : "The reconciler or the trail is behind";
  return (
    <>
      <button type="button" className={`badge dot ${isWell ? "good" : "bad"}`} popoverTarget="reconciler">
        {isWell ? "Live" : trouble}
      </button>
      <div id="reconciler" popover="auto" className="popover">
        {error ? error.message : data && <Facts of={healthReadings(data)} />}
      </div>
    </>
  );
}
