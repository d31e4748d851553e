import type { CaseDetail } from "@onceward/contracts";
import { useState } from "react";
import { api } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { ActionButton, Button } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Input, Options, TextArea } from "../ui/fields.tsx";
import { Card, Facts } from "../ui/page.tsx";
import { Relative } from "../ui/time.tsx";

export function CaseCard({ itsCase }: { itsCase: CaseDetail }) {
  const { org, me } = useSession();
  const { operationId: id, owner, openedAt, closedAt, checks, lastCheckAt, nextCheckAt } = itsCase;
  const actions = !closedAt && (
    <>
      {owner !== me.actor.name && (
        <ActionButton needs="assignCase" run={() => api.assignCase({ org, id })} done="The case is yours.">
          Take
        </ActionButton>
      )}
      <DialogButton
        needs="assignCase"
        label="Assign"
        title="Assign this case"
        confirm="Assign"
        run={(form) => api.assignCase({ org, id, owner: form.text("owner") || null })}
        done={(assigned) => `The case belongs to ${assigned.owner ?? "nobody"}.`}
      >
        <OwnerInput owner={owner} />
      </DialogButton>
    </>
  );
  return (
    <Card title="Case" actions={actions}>
      <Facts
        of={{
          Owner: owner ?? "Nobody",
          Opened: <Relative at={openedAt} />,
          Closed: closedAt && <Relative at={closedAt} />,
          Checks: checks,
          "Last check": lastCheckAt && <Relative at={lastCheckAt} />,
          "Next check": nextCheckAt && <Relative at={nextCheckAt} />,
        }}
      />
    </Card>
  );
}

function OwnerInput({ owner }: { owner: string | undefined }) {
  const people = useApi("listPeople", { limit: 500 }).data?.items ?? [];
  return (
    <>
      <Input
        name="owner"
        label="Owner"
        hint="A person or a team. Leave it empty for nobody."
        list="people"
        defaultValue={owner}
      />
      <datalist id="people">
        <Options of={people.map(({ email }) => email)} />
      </datalist>
    </>
  );
}

export function NoteForm({ id }: { id: string }) {
  const { org } = useSession();
  const [text, setText] = useState("");
  const add = useAction(() => api.addCaseNote({ org, id, text }));
  return (
    <div className="stack">
      <TextArea
        label="Note"
        rows={2}
        maxLength={2000}
        placeholder="What you asked, of whom, and what they said"
        error={add.error?.message}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      <div className="row end">
        <Button
          needs="addCaseNote"
          why={!text.trim() && "Write the note first."}
          busy={add.isPending}
          onClick={() => add.mutate(undefined, { onSuccess: () => setText("") })}
        >
          Add note
        </Button>
      </div>
    </div>
  );
}
