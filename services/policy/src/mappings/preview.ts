import type { Actor, JsonObject, OutputOf, ParsedInputOf } from "@onceward/contracts";
import { exportCatalogue } from "@onceward/schemas";
import { shapeOutput } from "@onceward/shaping";
import { toCatalogueTool } from "../catalogue/catalogue.ts";
import { toIssues } from "../configuration/change.ts";
import { type Before, plan } from "../configuration/plan.ts";

/** Plans the mapping as `putMapping` would, and keeps nothing. */
export async function previewMapping(
  before: Before,
  { tool, mapping, format, sample, arguments: args, subject }: ParsedInputOf<"previewMapping">,
  actor: Actor,
): Promise<OutputOf<"previewMapping">> {
  const now = new Date().toISOString();
  const { after, findings } = await plan(before, { tools: new Map([[tool, { mapping }]]) }, actor, now);
  const { errors, warnings } = toIssues(findings, { path: ["tools", tool], key: "mapping" });
  const version = after.tools.get(tool)?.version;
  const scope = { result: sample, args, subject: subject as JsonObject | undefined, now };
  const canShape = sample !== undefined && !errors.some(({ path }) => path[1] === "output");
  return {
    issues: errors,
    warnings,
    tool: version && exportCatalogue([toCatalogueTool(version)], format).tools[0],
    output: canShape ? shapeOutput(mapping.output, scope) : undefined,
  };
}
