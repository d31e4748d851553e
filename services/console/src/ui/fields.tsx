import { type ComponentProps, type ReactNode, useId } from "react";
import { reveal } from "./hidden-characters.ts";
import { Text } from "./text.tsx";

export type Labelled = { label: string; hint?: ReactNode; error?: string };
type ControlProps = { id: string; "aria-describedby": string; "aria-invalid": boolean };

function Field({ label, hint, error, children }: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>
        <Text>{label}</Text>
      </label>
      {children({ id, "aria-describedby": `${id}-hint`, "aria-invalid": error !== undefined })}
      <small id={`${id}-hint`} className={error ? "field-error" : "muted"}>
        <Text>{error ?? hint}</Text>
      </small>
    </div>
  );
}

export function Input({ label, hint, error, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <Field {...{ label, hint, error }}>
      {(control) => <input autoComplete="off" spellCheck={false} {...control} {...input} />}
    </Field>
  );
}

export function TextArea({ label, hint, error, ...area }: Labelled & ComponentProps<"textarea">) {
  return (
    <Field {...{ label, hint, error }}>
      {(control) => <textarea rows={3} spellCheck={area.className !== "mono"} {...control} {...area} />}
    </Field>
  );
}

/** A value, or a value and what to call it. */
export type Option = string | readonly [value: string, label: string];

export function Options({ of }: { of: readonly Option[] }) {
  return of.map((option) => {
    const [value, label] = typeof option === "string" ? [option, option] : option;
    return (
      <option key={value} value={value}>
        {reveal(label)}
      </option>
    );
  });
}

type SelectProps = Labelled & ComponentProps<"select"> & { options: readonly Option[] };

export function Select({ label, hint, error, options, ...select }: SelectProps) {
  return (
    <Field {...{ label, hint, error }}>
      {(control) => (
        <select {...control} {...select}>
          <Options of={options} />
        </select>
      )}
    </Field>
  );
}

export function Choice({ label, hint, ...input }: { label: ReactNode; hint?: ReactNode } & ComponentProps<"input">) {
  return (
    <label className="choice">
      <input type="checkbox" {...input} />
      <span>
        <Text>{label}</Text>
        {hint && (
          <small className="muted">
            <Text>{hint}</Text>
          </small>
        )}
      </span>
    </label>
  );
}

export function Choices({ legend, children }: { legend: string; children: ReactNode }) {
  return (
    <fieldset>
      <legend>{legend}</legend>
      {children}
    </fieldset>
  );
}
