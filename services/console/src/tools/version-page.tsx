import { useApi } from "../api/queries.ts";
import { toolPath } from "../ui/links.tsx";
import { Card, Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { JsonView } from "../ui/text.tsx";
import { MappingFacts } from "./mapping-facts.tsx";

export function VersionPage({ id }: { id: string }) {
  const version = useApi("showMappingVersion", { id });
  const { data } = version;
  return (
    <Page
      title={data ? `${data.tool}, version ${data.version}` : "Mapping version"}
      back={data ? [data.tool, toolPath(data.tool)] : ["Tools", "/tools"]}
      about="The mapping as it was confirmed. A version never changes."
    >
      <Loaded query={version}>
        {(found) => (
          <div className="halves">
            <Card title="Mapping">
              <MappingFacts version={found} />
            </Card>
            <div className="stack">
              <Card title="The model's arguments">
                <JsonView value={found.inputSchema} />
              </Card>
              <Card title="Pinned definitions">
                <JsonView value={found.pinned} />
              </Card>
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
