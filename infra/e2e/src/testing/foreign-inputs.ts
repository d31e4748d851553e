import { publicEndpoints } from "@onceward/contracts";
import { z } from "zod";

/**
 * For each endpoint of `org`, a valid input for each of another organisation's ids that it could be given. `theirs`
 * has those ids by the name of the field, and `others` has values for required fields that the test must choose.
 */
export function foreignInputs(org: string, theirs: Record<string, unknown[]>, others: object) {
  const required = {
    reason: "A reason",
    text: "A note",
    outcome: "applied",

    version: 1,
    digest: "x",
    days: 30,
    roles: ["auditor"],
    context: {},
    tool: "refund_order",
    ...others,
  };
  const special = {
    claimOutcome: { outcome: "confirmed_success" },
    importCaseAnswers: { dryRun: false },
    previewMapping: { subject: undefined },
    putConnection: { connection: { kind: "mcp", url: "https://own.example/mcp" } },
    draftConnection: { connection: { kind: "mcp", url: "https://own.example/mcp" } },
  };
  // Without a connection of its own by that name, for as long as possible.
  const inOrder = publicEndpoints.toSorted((one, other) => Number(one.name in special) - Number(other.name in special));

  return inOrder
    .filter(({ route, roles }) => route.includes(":org") && roles !== "anyone" && roles.length > 0)
    .flatMap(({ name, input }) => {
      const schema = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
      const filled = (schema.required ?? []).map((field) => [field, required[field] ?? theirs[field]?.[0]]);
      const base = { ...Object.fromEntries(filled), org };
      const fields = Object.keys(schema.properties).filter((field) => Object.hasOwn(theirs, field));
      const variants = fields.flatMap((field) => theirs[field].map((value) => ({ ...base, [field]: value })));
      return (variants.length > 0 ? variants : [base]).map((variant) => [name, { ...variant, ...special[name] }]);
    });
}
