import { forModel, isJsonObject, type JsonObject, type OutputOf } from "@onceward/contracts";
import { api } from "../api/client.ts";
import { useAction, useApi } from "../api/queries.ts";
import { useSession } from "../api/session.ts";
import { State } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { type FormValues, valuesOf } from "../ui/dialog.tsx";
import { Choice, Input, TextArea } from "../ui/fields.tsx";
import { toolPath } from "../ui/links.tsx";
import { Card, Facts, Page } from "../ui/page.tsx";
import { Empty, Loaded, ProblemNotice } from "../ui/states.tsx";
import { Code, Disclosure, JsonView } from "../ui/text.tsx";

const blanks: Record<string, unknown> = { integer: 0, number: 0, boolean: false, array: [], object: {} };

/** The required arguments, each with a blank of its type. */
function blankArguments({ properties, required }: JsonObject): string {
  const needed = Object.entries(isJsonObject(properties) ? properties : {}).filter(([name]) =>
    [required].flat().includes(name),
  );
  const blank = needed.map(([name, schema]) => [name, (isJsonObject(schema) ? blanks[String(schema.type)] : "") ?? ""]);
  return JSON.stringify(Object.fromEntries(blank), null, 2);
}

function callOf(form: FormValues) {
  const id = form.text("subject");
  const roles = form
    .text("roles")
    .split(/[\s,]+/)
    .filter(Boolean);
  const subject = { id, verified: form.text("verified") !== "", roles, attributes: objectIn(form, "attributes") };
  return {
    arguments: objectIn(form, "arguments"),
    context: { subject: id ? subject : undefined, conversationId: form.text("conversation") || undefined },
  };
}

function objectIn(form: FormValues, name: string): JsonObject {
  try {
    return JSON.parse(form.text(name) || "{}");
  } catch (error) {
    throw new Error(`The ${name} are not JSON: ${(error as Error).message}`);
  }
}

export function DryRunPage({ tool }: { tool: string }) {
  const { org } = useSession();
  const mapped = useApi("getMapping", { tool });
  const version = useApi("showMappingVersion", { id: mapped.data?.id ?? "" }, { enabled: mapped.isSuccess });
  const dryRun = useAction(async (form: FormValues) => api.dryRunCall({ org, tool, ...callOf(form) }));
  return (
    <Page
      title={`Dry run of ${tool}`}
      back={[tool, toolPath(tool)]}
      about="Lookups run against the live system. The call itself is never sent."
    >
      <div className="halves">
        <Card title="Call">
          <Loaded query={mapped.error ? { ...mapped, data: undefined } : version}>
            {({ inputSchema }) => (
              <form
                className="stack"
                onSubmit={(event) => {
                  event.preventDefault();
                  dryRun.mutate(valuesOf(event.currentTarget));
                }}
              >
                <TextArea
                  name="arguments"
                  label="Arguments"
                  hint="As the model would give them, in JSON."
                  className="mono"
                  rows={7}
                  defaultValue={blankArguments(inputSchema)}
                />
                <Disclosure summary="Their schema">
                  <JsonView value={inputSchema} />
                </Disclosure>
                <div className="halves">
                  <Input name="subject" label="Subject" hint="Leave it empty for someone unidentified." />
                  <Input name="roles" label="Roles" hint="With commas between." />
                  <Input name="conversation" label="Conversation" defaultValue="dry-run" />
                  <Input name="attributes" label="Attributes" placeholder="{}" className="mono" />
                </div>
                <div className="row apart">
                  <Choice name="verified" label="Verified" defaultChecked />
                  <Button submit variant="primary" needs="dryRunCall" busy={dryRun.isPending}>
                    Run
                  </Button>
                </div>
              </form>
            )}
          </Loaded>
        </Card>
        <Card title="Decision">
          {dryRun.error && <ProblemNotice error={dryRun.error} />}
          {dryRun.data && <Decision {...dryRun.data} />}
          {dryRun.isIdle && (
            <Empty title="Not run yet">See which checks a call passes, and the request that it would send.</Empty>
          )}
        </Card>
      </div>
    </Page>
  );
}

function Decision({ verdict, checks, refusal, lookups, request, fingerprint }: OutputOf<"dryRunCall">) {
  return (
    <Facts
      of={{
        Verdict: <State of={verdict} />,
        "Checks passed": checks.join(", ") || "None",
        "The model is told": refusal && <JsonView value={forModel(refusal)} />,
        "Subject is asked": refusal?.confirmation?.summary,
        Lookups: lookups && <JsonView value={lookups} />,
        Request: request !== undefined && <JsonView value={request} />,
        Fingerprint: fingerprint && <Code>{fingerprint}</Code>,
      }}
    />
  );
}
