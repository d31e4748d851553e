import { minRetentionDays } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { DialogButton, type FormValues } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { count } from "../ui/words.ts";
import { SettingsFrame } from "./settings-frame.tsx";

export function DataPage() {
  return (
    <SettingsFrame>
      <div className="halves even">
        <Retention />
        <Erasure />
      </div>
    </SettingsFrame>
  );
}

const keptFor = ({ days }: { days: number | null }) =>
  `The trail keeps each row for ${days ? count(days, "day") : "ever"}.`;

function Retention() {
  const { org } = useSession();
  const retention = useApi("getRetention", {});
  const change = (
    <DialogButton
      needs="setRetention"
      label="Change"
      title="Retention of the trail"
      confirm="Save"
      danger
      run={(form) => api.setRetention({ org, days: Number(form.text("days")) || null })}
      done={keptFor}
    >
      <Input
        name="days"
        label="Days"
        type="number"
        min={minRetentionDays}
        hint="Leave it empty to keep rows for ever. Older rows are removed for good within the hour."
        defaultValue={retention.data?.days ?? undefined}
      />
    </DialogButton>
  );
  return (
    <Card title="Retention" actions={change}>
      <Loaded query={retention}>{(setting) => <p>{keptFor(setting)}</p>}</Loaded>
      <p className="muted">
        Rows of unresolved operations always stay. Signed gaps stand in for the rest, so the chain still verifies.
      </p>
    </Card>
  );
}

function Erasure() {
  const { org } = useSession();

  async function erase(form: FormValues) {
    if (form.text("subject") !== form.text("again")) throw new Error("The two ids differ. Nothing was erased.");
    return api.eraseSubject({ org, subject: form.text("subject") });
  }

  const start = (
    <DialogButton
      needs="eraseSubject"
      label="Erase a subject"
      title="Erase a subject"
      confirm="Erase for good"
      danger
      run={erase}
      done={({ operations }) => `Erased, with the details of ${count(operations, "operation")}.`}
    >
      <Input name="subject" label="Subject's id" required />
      <Input name="again" label="The same id again" hint="This cannot be undone." required />
    </DialogButton>
  );
  return (
    <Card title="Erasure" actions={start}>
      <p>Erases one subject's personal data from the ledger, the queue and the trail.</p>
      <p className="muted">
        It is refused while one of their operations is unresolved. The chain still verifies afterwards.
      </p>
    </Card>
  );
}
