import type { Json } from "@onceward/contracts";
import { useMemo, useState } from "react";
import { useField } from "../drafts/use-draft.ts";
import { Choice, Choices, Input } from "../ui/fields.tsx";
import { Code, Muted } from "../ui/text.tsx";
import { sampleFields } from "./sample-fields.ts";

const maxOffered = 300;

/** Nothing is ticked for being in the sample: a field reaches the model only because someone chose it. */
export function FieldPicker({ sample }: { sample: Json | undefined }) {
  const { value, set, error } = useField(["output", "fields"]);
  const chosen = Array.isArray(value) ? value.map(String) : [];
  const [listed, setListed] = useState(chosen);
  const [typed, setTyped] = useState("");
  const examples = useMemo(() => sampleFields(sample ?? null), [sample]);
  const inSample = [...examples.keys()].filter((path) => path.includes(typed)).slice(0, maxOffered);
  const offered = [...new Set([...listed, ...inSample, ...chosen])];
  const toggle = (path: string) =>
    set(chosen.includes(path) ? chosen.filter((each) => each !== path) : [...chosen, path]);

  function addTyped(): void {
    const path = typed.trim();
    if (!path) return;
    setListed([...listed, path]);
    set([...new Set([...chosen, path])]);
    setTyped("");
  }

  return (
    <>
      <Choices legend="Fields that the model may see">
        <div className="picker">
          {offered.length === 0 && <Muted>Paste a sample to pick from, or add a path below.</Muted>}
          {offered.map((path) => (
            <div key={path} className="row apart">
              <Choice label={<Code>{path}</Code>} checked={chosen.includes(path)} onChange={() => toggle(path)} />
              {examples.has(path) && <Muted>{JSON.stringify(examples.get(path)).slice(0, 40)}</Muted>}
            </div>
          ))}
        </div>
      </Choices>
      <Input
        label="Find or add a path"
        className="mono"
        hint="Enter adds it. Write orders[].state through a list, and cards.*.status through a keyed map."
        error={error}
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        onKeyDown={({ key }) => key === "Enter" && addTyped()}
      />
    </>
  );
}
