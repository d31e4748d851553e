import { X } from "lucide-react";
import { useSyncExternalStore } from "react";
import { Text } from "./text.tsx";

type Toast = { text: string; failed: boolean };

const shownForMs = 6000;
const listeners = new Set<() => void>();
let current: Toast | undefined;

function show(next: Toast | undefined): void {
  current = next;
  for (const listener of listeners) listener();
}

export function toast(text: string): void {
  const shown = { text, failed: false };
  show(shown);
  setTimeout(() => current === shown && show(undefined), shownForMs);
}

/** Stays until it is dismissed. */
export const toastFailure = (error: Error) => show({ text: error.message, failed: true });

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function Toasts() {
  const shown = useSyncExternalStore(subscribe, () => current);
  return (
    <div role="status">
      {shown && (
        <p className={shown.failed ? "toast failed" : "toast"}>
          <Text>{shown.text}</Text>
          <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => show(undefined)}>
            <X />
          </button>
        </p>
      )}
    </div>
  );
}
