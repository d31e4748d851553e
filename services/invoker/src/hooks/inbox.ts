import type { Invoker } from "../invoker.ts";
import type { Notice } from "./weigh-event.ts";

export type Inbox = ReturnType<typeof openInbox>;

/** Events are committed here before they are acknowledged, and their keys stay to tell a redelivery. */
export function openInbox({ pool }: Invoker["store"]) {
  return {
    /** False for an event that was received before. Nobody else looks at it for `holdMs`. */
    async add(key: string, notice: Notice, holdMs: number): Promise<boolean> {
      const { rowCount } = await pool.query(
        `insert into provider_events (key, waiting, check_at) values ($1, $2, now() + $3 * interval '1 millisecond')
         on conflict do nothing`,
        [key, JSON.stringify(notice), holdMs],
      );
      return rowCount === 1;
    },

    async markWeighed(key: string): Promise<void> {
      await pool.query("update provider_events set waiting = null, check_at = null where key = $1", [key]);
    },

    /** Oldest first. The longer an event has waited the less often it is tried, and after a week it is dropped. */
    async claimDue(limit: number): Promise<{ key: string; notice: Notice }[]> {
      const { rows } = await pool.query<{ key: string; waiting: string }>(
        `with due as (
           select key, received_at < now() - interval '7 days' as expired from provider_events
           where check_at <= now() order by check_at limit $1 for update skip locked
         ), dropped as (
           delete from provider_events where key in (select key from due where expired)
         ), claimed as (
           update provider_events set check_at = now() + least(greatest((now() - received_at) / 4, '1 s'), '1 h')
           where key in (select key from due where not expired)
           returning key, waiting, received_at
         )
         select key, waiting from claimed order by received_at`,
        [limit],
      );
      return rows.map(({ key, waiting }) => ({ key, notice: JSON.parse(waiting) }));
    },
  };
}
