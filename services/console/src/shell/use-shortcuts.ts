import { useEffect, useEffectEvent, useRef } from "react";
import { useLocation } from "wouter";
import { sections } from "./sections.ts";

const focusedRow = () => document.activeElement?.closest<HTMLElement>("[data-row]");

function moveInList(by: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const current = focusedRow();
  const row = rows[current ? rows.indexOf(current) + by : 0];
  (row?.querySelector<HTMLElement>(".row-link") ?? row)?.focus();
}

const isTyping = ({ target }: KeyboardEvent) =>
  target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");

export function useShortcuts({ jump, help }: { jump: () => void; help: () => void }): void {
  const [, navigate] = useLocation();
  const previousKey = useRef("");

  function actionFor(event: KeyboardEvent): (() => void) | undefined {
    if (event.metaKey || event.ctrlKey) return event.key === "k" ? jump : undefined;
    if (event.altKey || isTyping(event)) return undefined;
    const section = previousKey.current === "g" && sections.find(({ key }) => key === event.key);
    previousKey.current = event.key;
    if (section) return () => navigate(section.path);
    return {
      "/": jump,
      "?": help,
      j: () => moveInList(1),
      k: () => moveInList(-1),
      x: () => focusedRow()?.querySelector<HTMLElement>(".select input")?.click(),
    }[event.key];
  }

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const action = document.querySelector("dialog[open]") ? undefined : actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
