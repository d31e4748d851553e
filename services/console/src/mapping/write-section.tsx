import { DraftExpression, DraftInput, DraftList, DraftSelect, DraftYaml } from "../drafts/draft-fields.tsx";
import { useDraft } from "../drafts/use-draft.ts";
import { Choice } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";

const effects = [
  ["", "Adds something, like a refund"],
  ["sets_state", "Sets a state, like freezing a card"],
] as const;

export function WriteSection() {
  const { get } = useDraft();
  const hasSteps = get(["write", "steps"]) !== undefined;
  return (
    <>
      <Card title="Duplicates">
        <DraftYaml
          path={["write", "identity"]}
          label="Two calls are one action if these are the same"
          hint="A YAML list of argument names or expressions."
          rows={2}
        />
        <div className="halves">
          <DraftExpression
            path={["write", "resource"]}
            label="The resource that it changes"
            placeholder='"order:" + args.order_id'
          />
          <DraftSelect path={["write", "effect"]} label="Its effect" options={effects} />
        </div>
        {hasSteps && <p className="muted">This write has several steps. Edit them, and their proofs, as YAML.</p>}
      </Card>
      {!hasSteps && <Proof />}
    </>
  );
}

function Proof() {
  const { get, set } = useDraft();
  const readBack = ["write", "readBack"];
  const hasReadBack = get(readBack) !== undefined;
  return (
    <Card title="Proof">
      <DraftExpression
        path={["write", "success"]}
        label="It succeeded if"
        placeholder='result.status == "done"'
        hint="A reply that proves neither success nor refusal leaves the write unknown."
      />
      <DraftList path={["write", "failure"]} noun="refusal">
        {(failure) => (
          <>
            <DraftExpression path={[...failure, "when"]} label="Nothing changed if" />
            <DraftInput path={[...failure, "reason"]} label="Reason code" />
            <DraftInput path={[...failure, "say"]} label="And say" />
          </>
        )}
      </DraftList>
      <Choice
        label="Read back when the reply is lost"
        hint="Without this, every unknown write needs a person."
        checked={hasReadBack}
        onChange={() => set(readBack, hasReadBack ? undefined : { applied: "" })}
      />
      {hasReadBack && (
        <>
          <div className="halves">
            <DraftExpression path={[...readBack, "remote"]} label="Remote tool to ask" />
            <DraftYaml
              path={[...readBack, "arguments"]}
              label="Its arguments"
              placeholder="reference: operation.id"
              rows={1}
            />
          </div>
          <DraftExpression path={[...readBack, "applied"]} label="This very operation took effect if" whenEmpty="" />
          <div className="halves">
            <DraftExpression path={[...readBack, "absent"]} label="There is no trace of it if" />
            <DraftInput
              path={[...readBack, "absentIsFinalAfter"]}
              label="No trace is final after"
              placeholder="never"
            />
          </div>
        </>
      )}
    </Card>
  );
}
