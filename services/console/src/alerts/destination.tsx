import { defaultAgeingAfter } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { ActionButton } from "../ui/button.tsx";
import { DialogButton } from "../ui/dialog.tsx";
import { Input } from "../ui/fields.tsx";
import { Card, Facts } from "../ui/page.tsx";
import { ShownOnce } from "../ui/shown-once.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Muted } from "../ui/text.tsx";

async function sendTest(org: string): Promise<void> {
  const { outcome, failure } = await api.testAlertDestination({ org });
  if (outcome !== "sent")
    throw new Error(`The test message was not delivered: ${failure ?? "there is no destination"}`);
}

export function Destination() {
  const { org } = useSession();
  const query = useApi("getAlertDestination", {});
  const destination = query.data?.destination;
  const why = !destination && "No destination is set.";
  const actions = (
    <>
      <DialogButton
        needs="removeAlertDestination"
        why={why}
        label="Remove"
        title="Stop sending alerts"
        confirm="Remove"
        danger
        run={() => api.removeAlertDestination({ org })}
        done="Alerts are no longer sent."
      >
        <p>They are still listed here, but nobody is told.</p>
      </DialogButton>
      <ActionButton
        needs="testAlertDestination"
        why={why}
        run={() => sendTest(org)}
        done="The test message was delivered."
      >
        Send a test
      </ActionButton>
      <DialogButton
        needs="setAlertDestination"
        variant={destination ? undefined : "primary"}
        label={destination ? "Change" : "Set a destination"}
        title="Where alerts go"
        confirm="Save"
        run={(form) =>
          api.setAlertDestination({ org, url: form.text("url") || undefined, ageingAfter: form.text("ageingAfter") })
        }
        result={({ signingSecret }) => signingSecret && <ShownOnce name="signing secret" secret={signingSecret} />}
        done="Saved."
      >
        <Input
          name="url"
          type="url"
          label="Webhook URL"
          required={!destination}
          hint={
            destination
              ? "Leave it empty to keep the present one, and its signing secret."
              : "Slack's incoming webhooks work as they are."
          }
        />
        <Input
          name="ageingAfter"
          label="A case raises an alert after"
          required
          defaultValue={destination?.ageingAfter ?? defaultAgeingAfter}
        />
      </DialogButton>
    </>
  );
  return (
    <Card title="Destination" actions={actions}>
      <Loaded query={query}>
        {() =>
          destination ? (
            <Facts
              of={{
                Webhook: <Code>{`${destination.origin}/…`}</Code>,
                "A case ages after": destination.ageingAfter,
                "Set by": destination.changedBy.name,
              }}
            />
          ) : (
            <Muted>Alerts are listed here, but sent nowhere. Set a webhook to have them signed and posted.</Muted>
          )
        }
      </Loaded>
    </Card>
  );
}
