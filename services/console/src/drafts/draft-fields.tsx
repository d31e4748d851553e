import { isJsonObject, type Json } from "@onceward/contracts";
import { X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { parse, stringify } from "yaml";
import { Button } from "../ui/button.tsx";
import { Input, type Labelled, type Option, Select, TextArea } from "../ui/fields.tsx";
import type { Path } from "./paths.ts";
import { useDraft, useField } from "./use-draft.ts";

type Props = Labelled & { path: Path; placeholder?: string };
type InputProps = Props & { type?: "number"; className?: string; whenEmpty?: string };

const asText = (value: Json | undefined) => (typeof value === "object" ? JSON.stringify(value) : String(value ?? ""));

export function DraftInput({ path, type, whenEmpty, ...rest }: InputProps) {
  const { value, set, error } = useField(path);
  const read = (text: string) => (type === "number" ? Number(text) : text);
  return (
    <Input
      {...rest}
      type={type}
      error={error}
      value={asText(value)}
      onChange={({ target }) => set(target.value === "" ? whenEmpty : read(target.value))}
    />
  );
}

export function DraftExpression(props: InputProps) {
  return <DraftInput {...props} className="mono" />;
}

export function DraftProse({ path, ...rest }: Props) {
  const { value, set, error } = useField(path);
  return (
    <TextArea {...rest} error={error} value={asText(value)} onChange={({ target }) => set(target.value || undefined)} />
  );
}

export function DraftSelect({ path, ...rest }: Props & { options: readonly Option[] }) {
  const { value, set, error } = useField(path);
  return (
    <Select {...rest} error={error} value={asText(value)} onChange={({ target }) => set(target.value || undefined)} />
  );
}

/** A stored secret is never shown. Left empty, the field keeps it. */
export function DraftSecret({ path, label }: Props) {
  const { value, set, error } = useField(path);
  const [sealed] = useState(isJsonObject(value) ? value : undefined);
  return (
    <Input
      type="password"
      autoComplete="new-password"
      label={label}
      hint={
        sealed ? "One is stored. Leave this empty to keep it." : "It is sealed when you save, and never shown again."
      }
      error={error}
      value={typeof value === "string" ? value : ""}
      onChange={({ target }) => set(target.value || sealed)}
    />
  );
}

export function DraftYaml({ path, rows = 3, ...rest }: Props & { rows?: number }) {
  const { markUnreadable } = useDraft();
  const { value, set, error } = useField(path);
  const [text, setText] = useState(() => (value === undefined ? "" : stringify(value, { lineWidth: 0 })));
  const [unreadable, setUnreadable] = useState<string>();
  useEffect(() => (unreadable ? markUnreadable(rest.label) : undefined), [unreadable, markUnreadable, rest.label]);

  function change(next: string): void {
    setText(next);
    try {
      // Through JSON, which refuses an alias that contains itself.
      set(JSON.parse(JSON.stringify(parse(next, { merge: true, logLevel: "error" }))) ?? undefined);
      setUnreadable(undefined);
    } catch (failure) {
      setUnreadable((failure as Error).message.split("\n")[0]);
    }
  }

  return (
    <TextArea
      {...rest}
      className="mono"
      rows={Math.max(rows, text.split("\n").length)}
      error={unreadable ?? error}
      value={text}
      onChange={({ target }) => change(target.value)}
    />
  );
}

/** A list of objects, each with the same fields. */
export function DraftList({ path, noun, children }: { path: Path; noun: string; children: (item: Path) => ReactNode }) {
  const { value, set } = useField(path);
  const items = Array.isArray(value) ? value : [];
  const remove = (index: number) => set(items.length > 1 ? items.toSpliced(index, 1) : undefined);
  return (
    <>
      {[...items.keys()].map((index) => (
        <div key={index} className="list-item">
          {children([...path, index])}
          <button
            type="button"
            className="icon-button"
            aria-label={`Remove ${noun} ${index + 1}`}
            onClick={() => remove(index)}
          >
            <X />
          </button>
        </div>
      ))}
      <div>
        <Button onClick={() => set([...items, {}])}>Add a {noun}</Button>
      </div>
    </>
  );
}
