import { type Definition, isJsonObject } from "@onceward/contracts";
import { DraftExpression, DraftInput, DraftList, DraftSelect, DraftYaml } from "../drafts/draft-fields.tsx";
import { useDraft } from "../drafts/use-draft.ts";
import { Select } from "../ui/fields.tsx";
import { Card } from "../ui/page.tsx";

const sources = [
  ["model", "The model chooses it"],
  ["server", "The server sets it"],
  ["hidden", "Never sent"],
] as const;

function Argument({ name }: { name: string }) {
  const { get, set } = useDraft();
  const isBound = get(["bind", name]) !== undefined;
  const unbound = get(["narrow", name, "hide"]) ? "hidden" : "model";

  function choose(source: string): void {
    set(["bind", name], source === "server" ? "subject.id" : undefined);
    set(["narrow", name, "hide"], source === "hidden" || undefined);
  }

  return (
    <div className="halves">
      <Select
        label={name}
        options={sources}
        value={isBound ? "server" : unbound}
        onChange={({ target }) => choose(target.value)}
      />
      {isBound && <DraftExpression path={["bind", name]} label={`Value of ${name}`} whenEmpty="" />}
    </div>
  );
}

export function ArgumentsSection({ definition }: { definition: Definition | undefined }) {
  const { get } = useDraft();
  const names = [definition?.inputSchema.properties, get(["bind"])].flatMap((each) =>
    isJsonObject(each) ? Object.keys(each) : [],
  );
  if (names.length === 0 || get(["arguments"]) || get(["request"])) return null;
  return (
    <Card title="Arguments">
      <p className="muted">
        The model must never choose whose records these are. Have the server set that, from subject.id.
      </p>
      {[...new Set(names)].map((name) => (
        <Argument key={name} name={name} />
      ))}
    </Card>
  );
}

export function AccessSection() {
  return (
    <Card title="Access">
      <DraftSelect
        path={["access"]}
        label="Whose data is it?"
        options={[
          ["", "The subject's, by a bound argument or the test below"],
          ["public", "Nobody's: it is public"],
          ["anonymous", "It is needed before anyone is identified"],
        ]}
      />
      <DraftYaml
        path={["lookups"]}
        label="Lookups"
        hint="Live facts for the test and the rules, in YAML."
        placeholder={"order:\n  remote: orders.get\n  arguments: { order_id: args.order_id }\n  fields: [customer_id]"}
        rows={4}
      />
      <DraftExpression
        path={["owns"]}
        label="The subject owns it if"
        placeholder="lookups.order.customer_id == subject.id"
      />
      <DraftList path={["rules"]} noun="rule">
        {(rule) => (
          <>
            <DraftExpression path={[...rule, "deny"]} label="Deny if" placeholder="args.amount > 20000" />
            <DraftInput path={[...rule, "say"]} label="And say" />
          </>
        )}
      </DraftList>
    </Card>
  );
}
