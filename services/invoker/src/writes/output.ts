import type { Json, MappingVersion } from "@onceward/contracts";
import { shapeOutput } from "@onceward/shaping";
import type { Observation } from "../operation/changes.ts";
import type { Operation, Step } from "../operation/operation.ts";
import { stepScope } from "./plan.ts";

/** Adds what the model may see of the last step's success. A result that lacks a required field is one all the same. */
export function withOutput(
  version: MappingVersion,
  operation: Operation,
  step: Step,
  observation: Observation,
  result: Json | undefined,
): Observation {
  const isLast = step.name === operation.steps.at(-1)?.name && !operation.compensates;
  if (observation.finding !== "applied" || !isLast || result === undefined) return observation;
  const shaped = shapeOutput(version.mapping.output, { ...stepScope(operation, step), result });
  if (shaped.state === "invalid_response") return observation;
  return { ...observation, output: { data: shaped.data, complete: shaped.complete } };
}
