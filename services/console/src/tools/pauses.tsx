import type { Pause } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { occasionally, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { DialogButton } from "../ui/dialog.tsx";
import { TextArea } from "../ui/fields.tsx";
import { Notice } from "../ui/states.tsx";
import { Relative } from "../ui/time.tsx";

type Target = { tool?: string; connection?: string };

const targetOf = ({ scope, name }: Pause): Target => (scope === "organisation" ? {} : { [scope]: name });

const describe = ({ tool, connection }: Target) => tool ?? connection ?? "the whole organisation";

/** Pauses the narrowest thing named, or with nothing named, the organisation. */
export function PauseButton({ tool, connection }: Target) {
  const { org } = useSession();
  const target = tool ? { tool } : { connection };
  return (
    <DialogButton
      needs="pauseWrites"
      label={tool ? "Pause tool" : "Pause writes"}
      title={`Pause writes for ${describe(target)}`}
      confirm="Pause"
      danger
      run={(form) => api.pauseWrites({ org, ...target, reason: form.text("reason") })}
      done="Writes are paused."
    >
      <p>New writes are refused until someone resumes them. Reads and read-backs go on.</p>
      <TextArea name="reason" label="Reason" required maxLength={2000} />
    </DialogButton>
  );
}

/** The pauses that hold for a tool or a connection, or with neither, all of them. */
export function PauseNotices({ tool, connection }: Target) {
  const { org } = useSession();
  const pauses = useApi("listPauses", {}, occasionally).data?.items ?? [];
  const applies = ({ scope, name }: Pause) =>
    !connection || scope === "organisation" || name === { tool, connection }[scope];
  return pauses.filter(applies).map((pause) => {
    const target = targetOf(pause);
    const resume = (
      <DialogButton
        needs="resumeWrites"
        label="Resume"
        title={`Resume writes for ${describe(target)}`}
        confirm="Resume writes"
        run={() => api.resumeWrites({ org, ...target })}
        done="The pause is lifted."
      >
        <p>The agent's next write is sent, unless another pause holds for it.</p>
      </DialogButton>
    );
    return (
      <Notice
        key={pause.scope + pause.name}
        tone="warn"
        title={`Writes are paused for ${describe(target)}`}
        action={resume}
      >
        {pause.reason} ({pause.by.name}, <Relative at={pause.at} />)
      </Notice>
    );
  });
}
