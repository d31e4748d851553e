import type { Issue, JsonObject, Mapping, MappingVersion } from "@onceward/contracts";
import { buildInput, type ToolInput } from "@onceward/schemas";
import { canPage } from "@onceward/shaping";
import { remember } from "../snapshot/remember.ts";
import { boundPaths, mainCallsOf, type Pins, passesThrough, pinnedDefinition } from "./calls.ts";

const noArguments: JsonObject = { type: "object", properties: {} };

/** What the model may pass: the remote's schema as the mapping narrows it, or else the mapping's own `input`. */
export function buildModelInput(mapping: Mapping, pins: Pins): ReturnType<typeof buildInput> {
  const { input = noArguments, narrow, write, output, connection, remote } = mapping;
  const pageable = !write && canPage(output);
  if (!passesThrough(mapping)) return buildInput({ schema: input, pageable });
  const schema = pinnedDefinition(pins, connection, remote)?.inputSchema;
  if (!schema) return { ok: false, issues: [] as Issue[] };
  const bound = [...mainCallsOf(mapping).flatMap(boundPaths), ...(output.paging ? [output.paging.argument] : [])];
  return buildInput({ schema, narrow, bound, pageable });
}

export const inputOf = remember(({ id, mapping, pinned }: MappingVersion): ToolInput => {
  const built = buildModelInput(mapping, pinned);
  if (!built.ok) throw new Error(`The schema of mapping version ${id} was accepted once, but is not any more`);
  return built.input;
});
