import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useEffect, useEffectEvent, useState } from "react";
import { Link, useLocation } from "wouter";
import { useApi, useMappings } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ProblemNotice } from "../ui/states.tsx";
import { Muted, Text } from "../ui/text.tsx";
import { useSettled } from "../ui/use-settled.ts";
import { findTargets, matchTargets, trailTargets } from "./find-targets.ts";
import { sections } from "./sections.ts";

function useTargets(text: string) {
  const { org } = useSession();
  const settled = useSettled(text, 150);
  const found = useQuery({ queryKey: [org, "jump", settled], queryFn: () => findTargets(org, settled) });
  const tools = useMappings().data?.map(({ tool }) => tool) ?? [];
  const connections = useApi("listConnections", {}).data?.items.map(({ name }) => name) ?? [];
  const matched = matchTargets({ pages: sections, tools, connections }, text);
  const searching = settled !== text || found.isPending;
  const targets = searching ? matched : [...matched, ...(found.data ?? []), ...trailTargets(text)];
  return { targets, searching, error: found.error };
}

export function JumpBox({ onClose }: { onClose: () => void }) {
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const [entered, setEntered] = useState(false);
  const { targets, searching, error } = useTargets(typed.trim());

  // Someone who pastes an id presses Enter before it has been looked up.
  const destination = entered && !error ? targets[active]?.href : undefined;
  const go = useEffectEvent((href: string) => {
    onClose();
    navigate(href);
  });
  useEffect(() => {
    if (destination) go(destination);
  }, [destination]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === "Enter") event.preventDefault();
    if (step && targets.length > 0) setActive((active + step + targets.length) % targets.length);
    if (event.key === "Enter") setEntered(true);
  }

  return (
    <Dialog title="Jump to" className="jump" onClose={onClose}>
      <input
        role="combobox"
        aria-label="An id, subject, tool or page"
        aria-expanded
        aria-controls="targets"
        aria-activedescendant={targets[active] && `target-${active}`}
        placeholder="Any id, subject, conversation, tool or page"
        spellCheck={false}
        value={typed}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setTyped(target.value);
          setActive(0);
          setEntered(false);
        }}
      />
      {error && <ProblemNotice error={error} />}
      <div id="targets" role="listbox" aria-label="Places" aria-busy={searching}>
        {targets.map(({ kind, label, href }, index) => (
          <Link
            key={kind + href}
            id={`target-${index}`}
            role="option"
            aria-selected={index === active}
            href={href}
            onClick={onClose}
          >
            <Text>{label}</Text>
            <Muted>{kind}</Muted>
          </Link>
        ))}
      </div>
      {searching && <p className="muted">Looking…</p>}
    </Dialog>
  );
}
