import type { Json } from "@onceward/contracts";
import { ProposedTier } from "../connections/proposal.tsx";
import type { DiscoveredTool } from "../connections/use-discovered.ts";
import { DraftInput, DraftProse } from "../drafts/draft-fields.tsx";
import { useDraft } from "../drafts/use-draft.ts";
import { Select, TextArea } from "../ui/fields.tsx";
import { reveal } from "../ui/hidden-characters.ts";
import { Card } from "../ui/page.tsx";
import { AccessSection, ArgumentsSection } from "./access-section.tsx";
import { FieldPicker } from "./field-picker.tsx";
import { proposedWrite } from "./first-draft.ts";
import { WriteSection } from "./write-section.tsx";

const tiers = [
  ["read", "Read: needs an identified subject"],
  ["low", "Low: needs a verified subject"],
  ["high", "High: the subject also confirms each call"],
  ["critical", "Critical: staff also approve each call"],
] as const;

export type Sample = { text: string; onChange: (text: string) => void; sample?: Json; error?: string };

export function MappingForm({ remote, sample }: { remote: DiscoveredTool | undefined; sample: Sample }) {
  const { get, set } = useDraft();
  const tier = String(get(["tier"]));

  function setTier(next: string): void {
    set(["tier"], next);
    set(["write"], next === "read" ? undefined : (get(["write"]) ?? proposedWrite(remote?.proposal ?? {})));
  }

  return (
    <>
      <Card title="Tier and description">
        <Select label="Tier" options={tiers} value={tier} onChange={({ target }) => setTier(target.value)} />
        {remote && <ProposedTier proposal={remote.proposal} />}
        <DraftProse
          path={["description"]}
          label="Description"
          placeholder={reveal(remote?.description ?? "")}
          hint="Left empty, the model reads the server's text."
        />
      </Card>
      <ArgumentsSection definition={remote} />
      <AccessSection />
      <Card title="Output">
        <TextArea
          label="Sample result"
          className="mono"
          rows={5}
          hint="Paste JSON as the provider gives it. It is used for the preview, and not stored."
          error={sample.error}
          value={sample.text}
          onChange={({ target }) => sample.onChange(target.value)}
        />
        <FieldPicker sample={sample.sample} />
      </Card>
      {tier !== "read" && <WriteSection />}
      <Card title="Limits">
        <div className="halves">
          <DraftInput path={["rateLimit", "perMinute"]} label="Calls a minute" type="number" placeholder="30" />
          <DraftInput
            path={["rateLimit", "perSubjectPerMinute"]}
            label="For one subject"
            type="number"
            placeholder="10"
          />
          <DraftInput path={["timeout"]} label="Timeout" placeholder="10s" />
          <DraftInput path={["output", "maxItems"]} label="Items in a list" type="number" placeholder="50" />
        </div>
      </Card>
    </>
  );
}
