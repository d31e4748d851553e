import type { Difference, Json } from "@onceward/contracts";
import { Code, Text } from "./text.tsx";

const written = (value: Json) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

export function Diff({ of }: { of: Difference[] }) {
  return of.map(({ path, before, after }) => (
    <div key={JSON.stringify(path)} className="diff">
      <Code>{path.join(".") || "everything"}</Code>
      {before !== undefined && (
        <del>
          <Text>{written(before)}</Text>
        </del>
      )}
      {after !== undefined && (
        <ins>
          <Text>{written(after)}</Text>
        </ins>
      )}
    </div>
  ));
}
