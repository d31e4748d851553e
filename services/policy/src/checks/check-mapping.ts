import { checkOperationTool, durationMs, type JsonObject, limits, type Mapping } from "@onceward/contracts";
import type { Providers } from "../drift/suspension.ts";
import { type Pins, passesThrough } from "../mappings/calls.ts";
import { buildModelInput } from "../mappings/model-input.ts";
import { checkAccess } from "./check-access.ts";
import { checkCalls } from "./check-calls.ts";
import { checkExpressions } from "./check-expressions.ts";
import { checkWrite } from "./check-write.ts";
import { error, type Finding, type Findings, warning } from "./finding.ts";

const maxLookups = 8;

/** Everything that is wrong with one mapping, and the model's schema if that can be built. */
export function checkMapping(
  tool: string,
  mapping: Mapping,
  pins: Pins,
  providers: Providers,
): { inputSchema?: JsonObject; findings: Finding[] } {
  const built = buildModelInput(mapping, pins);
  const inputSchema = built.ok ? built.input.schema : undefined;
  const schemaPath = [passesThrough(mapping) ? "remote" : "input"];
  const findings = [
    ...checkSettings(tool, mapping),
    ...checkCalls(mapping, pins, providers),
    ...(built.ok
      ? built.input.warnings.map((message) => warning(schemaPath, message))
      : built.issues.map(({ path, message }) => error(path.length > 0 ? path : schemaPath, message))),
    ...checkAccess(mapping),
    ...checkExpressions(mapping, inputSchema),
    ...checkWrite(mapping),
  ];
  return { inputSchema, findings };
}

function* checkSettings(tool: string, mapping: Mapping): Findings {
  if (tool === checkOperationTool) yield error([], `${tool} is the name of Onceward's own tool`);
  const timeoutMs = durationMs(mapping.timeout);
  if (timeoutMs === 0 || timeoutMs > limits.timeoutMs) {
    yield error(["timeout"], `A timeout is above 0 and at most ${limits.timeoutMs / 1000}s`);
  }
  if (Object.keys(mapping.lookups ?? {}).length > maxLookups) {
    yield error(["lookups"], `A tool has at most ${maxLookups} lookups`);
  }
  if (mapping.input && passesThrough(mapping)) {
    yield error(["input"], "`input` goes with `arguments`, `request` or steps. Use `narrow` on a remote's own schema");
  }
  if (mapping.narrow && !passesThrough(mapping)) {
    yield error(
      ["narrow"],
      "With `arguments`, `request` or steps, the model's schema is `input`: put the bounds there",
    );
  }
  if (mapping.write && mapping.output.paging) yield error(["output", "paging"], "Only a read has pages");
}
