import { Notice } from "./states.tsx";
import { Copyable } from "./text.tsx";

export function ShownOnce({ name, secret }: { name: string; secret: string }) {
  return (
    <>
      <Notice tone="warn" title={`Copy the ${name} now`}>
        It is not shown again.
      </Notice>
      <div className="well">
        <Copyable value={secret} />
      </div>
    </>
  );
}
