import type { InputOf, Receipt, StepState } from "@onceward/contracts";
import { useState } from "react";
import { api } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Choice, Choices, TextArea } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { humanise } from "../ui/words.ts";
import { EvidenceList } from "./timeline.tsx";

type Outcome = InputOf<"resolveOperation">["outcome"];

const outcomes: Record<Outcome, { label: string; hint: string }> = {
  applied: { label: "It took effect", hint: "The agent may report it. Any later steps run." },
  not_applied: {
    label: "It did not, and never will",
    hint: "The action may then be tried again, so be sure that nothing is still queued at the provider.",
  },
  leave_partial: { label: "Leave it partial", hint: "The finished steps stay, and the rest will not run." },
};

const doubtful: StepState[] = ["unknown", "pending", "verifying", "contradicted"];

function stepInDoubt({ steps, items }: Receipt) {
  return steps.find(({ state }) => (state === "mixed" ? items?.unresolved.length : doubtful.includes(state)));
}

/** Rules on the receipt as it was when the dialog opened. Only the person can move on to a newer one. */
export function ResolveDialog({ latest, onClose }: { latest: Receipt; onClose: () => void }) {
  const { org } = useSession();
  const [shown, setShown] = useState(latest);
  const { operationId: id, evidenceVersion } = shown;
  const isOutdated = latest.evidenceVersion !== evidenceVersion;
  const step = stepInDoubt(shown);
  const offered: Outcome[] = step ? ["applied", "not_applied"] : ["leave_partial"];
  return (
    <FormDialog
      title={`Resolve ${shown.tool}`}
      confirm={`Resolve on evidence version ${evidenceVersion}`}
      why={isOutdated ? "Read the new evidence first." : latest.remedies.resolve.why}
      run={(form) =>
        api.resolveOperation({
          org,
          id,
          evidenceVersion,
          outcome: form.text("outcome") as Outcome,
          reason: form.text("reason"),
        })
      }
      done={({ state }) => `Resolved. The operation is now: ${humanise(state)}.`}
      onClose={onClose}
    >
      {isOutdated && (
        <Notice
          tone="bad"
          title="There is new evidence"
          action={<Button onClick={() => setShown(latest)}>Show it</Button>}
        >
          Something was learnt after you opened this.
        </Notice>
      )}
      <div className="well">
        <EvidenceList receipt={shown} />
      </div>
      <Choices
        key={evidenceVersion}
        legend={step && shown.steps.length > 1 ? `What became of the step ${step.name}?` : "What became of it?"}
      >
        {offered.map((outcome) => (
          <Choice key={outcome} type="radio" name="outcome" value={outcome} required {...outcomes[outcome]} />
        ))}
      </Choices>
      <TextArea
        name="reason"
        label="How do you know?"
        hint="It goes on the receipt and in the trail, in your name."
        required
        maxLength={2000}
      />
    </FormDialog>
  );
}
