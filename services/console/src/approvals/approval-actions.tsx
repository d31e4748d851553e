import type { Receipt } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useSession } from "../api/session.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Facts } from "../ui/page.tsx";
import { JsonView } from "../ui/text.tsx";
import { humanise } from "../ui/words.ts";

const answers = [
  { verb: "Withdraw", endpoint: "cancelOperation", effect: "It will never be sent." },
  {
    verb: "Reject",
    endpoint: "rejectOperation",
    effect: "It will never be sent, and the agent learns that it was rejected.",
  },
  {
    verb: "Approve",
    endpoint: "approveOperation",
    effect: "The whole decision runs again, and if it passes, the write is sent.",
  },
] as const;

export function ApprovalActions({ held }: { held: Pick<Receipt, "operationId" | "tool" | "subject" | "arguments"> }) {
  const { org } = useSession();
  return (
    <div className="row">
      {answers.map(({ verb, endpoint, effect }) => (
        <DialogButton
          key={verb}
          needs={endpoint}
          label={verb}
          variant={verb === "Approve" ? "primary" : undefined}
          title={`${verb} ${held.tool}`}
          confirm={verb}
          danger={verb !== "Approve"}
          run={(form) => api[endpoint]({ org, id: held.operationId, note: form.text("note") || undefined })}
          done={({ tool, state, reason }) =>
            `${tool} is now: ${humanise(state)}${reason ? ` (${humanise(reason)})` : ""}.`
          }
        >
          <p>{effect}</p>
          <Facts of={{ Subject: held.subject }} />
          <JsonView value={held.arguments} />
          <TextArea name="note" label="Note (optional)" maxLength={2000} rows={2} />
        </DialogButton>
      ))}
    </div>
  );
}
