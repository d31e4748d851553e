import { type CatalogueFormat, catalogueFormat, type OutputOf } from "@onceward/contracts";
import type { UseQueryResult } from "@tanstack/react-query";
import { issuesOf } from "../drafts/use-draft.ts";
import { State } from "../ui/badge.tsx";
import { Options } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import { Issues, Loaded, Notice } from "../ui/states.tsx";
import { JsonView, Muted } from "../ui/text.tsx";

type Preview = OutputOf<"previewMapping">;
type Props = { preview: UseQueryResult<Preview>; format: CatalogueFormat; onFormat: (format: CatalogueFormat) => void };

/** Worked out by the code that serves the model, and not by a copy of it in the browser. */
export function PreviewCard({ preview, format, onFormat }: Props) {
  // A draft that is not even well-formed yet is work in progress, not a failure.
  const unfinished = issuesOf(preview.error);
  const formats = (
    <select aria-label="Format" value={format} onChange={({ target }) => onFormat(target.value as CatalogueFormat)}>
      <Options of={catalogueFormat.options} />
    </select>
  );
  return (
    <Card title="What the model will see" actions={formats}>
      <Loaded
        query={
          unfinished.length > 0 ? { ...preview, error: null, data: { issues: unfinished, warnings: [] } } : preview
        }
      >
        {({ issues, warnings, tool, output }: Preview) => (
          <>
            {issues.length > 0 && (
              <Notice tone="warn" title="Before it can be mapped">
                <Issues issues={issues} />
              </Notice>
            )}
            {warnings.length > 0 && (
              <Notice title="Worth a look">
                <Issues issues={warnings} />
              </Notice>
            )}
            <h3>The result</h3>
            {output ? <ShapedOutput {...output} /> : <Muted>Paste a sample result to see what is left of it.</Muted>}
            {tool && <h3>The tool</h3>}
            {tool && <JsonView value={tool} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}

function ShapedOutput({ state, data, complete, reason, field }: NonNullable<Preview["output"]>) {
  return (
    <>
      <div className="row">
        <State of={state} />
        <Muted>{[reason, field, complete === false && "trimmed"].filter(Boolean).join(" · ")}</Muted>
      </div>
      {data !== undefined && <JsonView value={data} />}
    </>
  );
}
