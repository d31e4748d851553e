import { isJsonObject, type Json, limits } from "@onceward/contracts";
import { type Parsed, parseJson } from "@onceward/json";
import { allowsNull, type Member, type Shape } from "./shape.ts";

// Strict dialects cannot say everything. The exporter writes these stand-ins, and a call in any format may use them.

/** The one property of an object that carries, as JSON text, a value that the dialect cannot describe. */
export const jsonTextKey = "json_text";

/** Says "leave it out" where every argument must be passed, and null already means something, such as "clear it". */
export const leftOutWord = "__leave_out__";

export const needsLeftOutWord = (member: Member, shape: Shape) =>
  !member.isRequired && allowsNull(shape) && shape.constraints.default !== null;

export function meansLeftOut(value: Json, member: Member, shape: Shape): boolean {
  return value === null
    ? !member.isRequired && !allowsNull(shape)
    : value === leftOutWord && needsLeftOutWord(member, shape);
}

/** Undefined unless the value is JSON text in its wrapper. */
export function unwrapJsonText(value: Json, shape: Shape, depth: number): Parsed | undefined {
  const text = isJsonObject(value) ? value[jsonTextKey] : undefined;
  if (typeof text !== "string" || shape.members.has(jsonTextKey) || Object.keys(value ?? {}).length !== 1)
    return undefined;
  return parseJson(text, { inexactNumbers: "refuse", maxDepth: limits.jsonDepth - depth });
}
