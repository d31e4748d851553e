import { useSyncExternalStore } from "react";
import { span } from "./words.ts";

function everySecond(tick: () => void) {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}

const exact = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "medium" });

function relative(at: string, bare: boolean): string {
  const ms = Date.now() - Date.parse(at);
  if (bare) return span(Math.max(0, ms));
  if (Math.abs(ms) < 1000) return "now";
  return ms > 0 ? `${span(ms)} ago` : `in ${span(-ms)}`;
}

/** "5m ago" or "in 5m", kept up to date. `bare` gives an age: "5m". */
export function Relative({ at, bare = false }: { at: string; bare?: boolean }) {
  const text = useSyncExternalStore(everySecond, () => relative(at, bare));
  return (
    <time dateTime={at} title={at}>
      {text}
    </time>
  );
}

export function Moment({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {exact.format(new Date(at))}
    </time>
  );
}
