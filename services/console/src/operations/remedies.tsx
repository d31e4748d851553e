import type { Receipt, Remedy } from "@onceward/contracts";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { api } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { ActionButton, type Availability, Button, useObstacle } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import { Muted } from "../ui/text.tsx";
import { humanise } from "../ui/words.ts";
import { ResolveDialog } from "./resolve-dialog.tsx";

function Row({
  does,
  children,
  ...availability
}: Availability & { does: string; children: (own: Availability) => ReactNode }) {
  return (
    <div className="remedy">
      {children(availability)}
      <Muted>{useObstacle(availability) ?? does}</Muted>
    </div>
  );
}

/** There is deliberately no way to send a write again: only the reconciler does that, under the provider's key. */
export function Remedies({ receipt }: { receipt: Receipt }) {
  const { org } = useSession();
  const [, navigate] = useLocation();
  const [resolving, setResolving] = useState(false);
  const { operationId: id, remedies, unresolved, steps } = receipt;
  const why = (remedy: Remedy) => !remedies[remedy].possible && (remedies[remedy].why ?? "It is not possible now.");
  // "Continue" on a single unknown write would read like a retry.
  const hasParts = steps.length > 1 || receipt.state === "partial";
  const dialog = resolving && <ResolveDialog latest={receipt} onClose={() => setResolving(false)} />;
  const card = (
    <Card title="Actions">
      <Row needs="resolveOperation" why={why("resolve")} does="Say what happened, and how you know.">
        {(own) => (
          <Button {...own} variant="primary" onClick={() => setResolving(true)}>
            Resolve
          </Button>
        )}
      </Row>
      <Row needs="recheckCases" why={why("read_back")} does="Ask the provider. No write is sent for it.">
        {(own) => (
          <ActionButton
            {...own}
            run={() => api.recheckCases({ org, ids: [id] })}
            done={({ scheduled }) =>
              scheduled ? "It will be checked in a moment." : "It has no open case to check yet."
            }
          >
            Check again
          </ActionButton>
        )}
      </Row>
      {(hasParts || remedies.continue.possible) && (
        <Row needs="continueOperation" why={why("continue")} does="Run the steps that did not happen.">
          {(own) => (
            <DialogButton
              {...own}
              label="Continue"
              title="Continue this operation"
              confirm="Run the remaining steps"
              run={() => api.continueOperation({ org, id })}
              done={({ state }) => `The operation is now: ${humanise(state)}.`}
            >
              <p>Only the steps that are known not to have happened are sent. A finished step is never repeated.</p>
            </DialogButton>
          )}
        </Row>
      )}
      {(hasParts || remedies.compensate.possible) && (
        <Row needs="compensateOperation" why={why("compensate")} does="Undo the finished steps.">
          {(own) => (
            <DialogButton
              {...own}
              label="Compensate"
              title="Undo the finished steps"
              confirm="Send the compensation"
              danger
              run={async (form) => {
                const { operationId } = await api.compensateOperation({ org, id, reason: form.text("reason") });
                navigate(`/operations/${operationId}`);
              }}
            >
              <p>This is a new write to the customer's system, with a receipt of its own.</p>
              <TextArea name="reason" label="Reason" required maxLength={2000} />
            </DialogButton>
          )}
        </Row>
      )}
      {receipt.state === "unknown" && (
        <small className="muted">
          {remedies.resend.possible
            ? "The reconciler sends it again by itself, under the key that the provider still honours."
            : `It will not be sent again. ${remedies.resend.why ?? ""}`}
        </small>
      )}
    </Card>
  );
  return (
    <>
      {((unresolved && receipt.approval?.state !== "awaiting") || remedies.compensate.possible) && card}
      {dialog}
    </>
  );
}
