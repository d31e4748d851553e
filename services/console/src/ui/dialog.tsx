import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { useAction } from "../api/queries.ts";
import { type Availability, Button, type Variant } from "./button.tsx";
import { ProblemNotice } from "./states.tsx";
import { Text } from "./text.tsx";

type DialogProps = { title: string; className?: string; onClose: () => void; children: ReactNode };

/** Open for as long as it is rendered. */
export function Dialog({ title, className, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    dialog.current?.showModal();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={dialog} className={className} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>
        <Text>{title}</Text>
      </h2>
      {children}
    </dialog>
  );
}

export type FormValues = { text(name: string): string; all(name: string): string[]; file(name: string): File };

export function valuesOf(form: HTMLFormElement): FormValues {
  const data = new FormData(form);
  return {
    text: (name) => String(data.get(name) ?? "").trim(),
    all: (name) => data.getAll(name).map(String),
    file: (name) => data.get(name) as File,
  };
}

type FormProps<Result> = {
  title: string;
  confirm: string;
  danger?: boolean;
  run: (values: FormValues) => Promise<Result>;
  done?: string | ((result: Result) => string);
  /** Shown in place of the form afterwards, such as a secret that is given only once. */
  result?: (result: Result) => ReactNode;
  children: ReactNode;
};

export function FormDialog<Result>(props: FormProps<Result> & { why?: string | false; onClose: () => void }) {
  const { title, confirm, danger, run, done, result, why, onClose, children } = props;
  const action = useAction(run, done);
  const outcome = action.isSuccess && result?.(action.data);

  function submit(form: HTMLFormElement): void {
    if (why || action.isPending) return;
    action.mutate(valuesOf(form), { onSuccess: (answer) => result?.(answer) || onClose() });
  }

  return (
    <Dialog title={title} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        {outcome || children}
        {action.error && <ProblemNotice error={action.error} />}
        <div className="row end">
          <Button onClick={onClose}>{outcome ? "Done" : "Cancel"}</Button>
          {!outcome && (
            <Button submit variant={danger ? "danger" : "primary"} busy={action.isPending} why={why}>
              {confirm}
            </Button>
          )}
        </div>
      </form>
    </Dialog>
  );
}

type ButtonProps = Availability & { label: ReactNode; variant?: Variant };

/** A button that asks before it acts. */
export function DialogButton<Result>({ label, variant, needs, why, ...form }: ButtonProps & FormProps<Result>) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant={variant} needs={needs} why={why} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <FormDialog {...form} onClose={() => setOpen(false)} />}
    </>
  );
}
