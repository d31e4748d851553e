import { checkOperationTool } from "@onceward/contracts";
import { buildInput, type CatalogueTool } from "@onceward/schemas";

const built = buildInput({
  schema: {
    type: "object",
    properties: { operation_id: { type: "string", description: "The operationId of an earlier answer" } },
    required: ["operation_id"],
  },
});
if (!built.ok) throw new Error(`The schema of ${checkOperationTool} is not valid`);

/** The tools that the invoker answers itself. */
export const builtins: CatalogueTool[] = [
  {
    name: checkOperationTool,
    description:
      "Find out what became of an earlier action whose state was unknown, partial or in_progress. It changes nothing.",
    input: built.input,
    annotations: { readOnlyHint: true },
  },
];
