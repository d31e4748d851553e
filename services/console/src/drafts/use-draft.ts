import { type Issue, type Json, type JsonObject, Problem } from "@onceward/contracts";
import { createContext, use, useCallback, useState } from "react";
import { type Path, valueAt, withValue } from "./paths.ts";

/** A document that a form edits in place, so that whatever the form has no field for is kept as it was. */
export function useNewDraft(initial: JsonObject) {
  const [value, setValue] = useState(initial);
  const [unreadable, setUnreadable] = useState<string[]>([]);
  /** Marks a field whose text is not in the draft, until the returned function is called. */
  const markUnreadable = useCallback((label: string) => {
    setUnreadable((labels) => [...labels, label]);
    return () => setUnreadable((labels) => labels.filter((each) => each !== label));
  }, []);
  return {
    value,
    get: (path: Path) => valueAt(value, path),
    set: (path: Path, next: Json | undefined) =>
      setValue((current) => (withValue(current, path, next) ?? {}) as JsonObject),
    markUnreadable,
    obstacle: unreadable.length > 0 && `Correct the YAML in: ${unreadable.join(", ")}.`,
  };
}

type Draft = ReturnType<typeof useNewDraft> & { issues: Issue[] };

export const DraftContext = createContext<Draft | undefined>(undefined);

export function useDraft(): Draft {
  const draft = use(DraftContext);
  if (!draft) throw new Error("This field needs a draft.");
  return draft;
}

export const issuesOf = (error: Error | null): Issue[] => (error instanceof Problem && error.issues) || [];

/** An issue's path starts with wherever the document sat in the request. */
const ownPath = ({ path }: Issue) =>
  path.slice({ mapping: 1, connection: 1, tools: 2, connections: 2 }[String(path[0])] ?? 0);

export function useField(path: Path) {
  const { get, set, issues } = useDraft();
  const issue = issues.find((each) => path.length > 0 && path.every((key, index) => ownPath(each)[index] === key));
  return { value: get(path), set: (value: Json | undefined) => set(path, value), error: issue?.message };
}
