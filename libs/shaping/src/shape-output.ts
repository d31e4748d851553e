import { isJsonObject, type Json, type Output } from "@onceward/contracts";
import { holds, type Scope } from "@onceward/expressions";
import { type Filled, fillPage, type Position } from "./fill-page.ts";
import { isScalar } from "./members.ts";
import { type Field, isLeaf, planOf } from "./plan.ts";

export type Shaped =
  /** `rest` is where to go on, if items were left for another page. */
  | { state: "ok" | "empty"; data: Json; complete: boolean; rest?: Position }
  /** `field` is the administrator's path, never the provider's data. */
  | { state: "invalid_response"; reason: InvalidReason; field?: string };

type InvalidReason = "required_field_missing" | "unexpected_shape" | "too_large" | "list_changed";

/** What the model may see of `scope.result`, from a position on. Nothing outside the allowlist is ever returned. */
export function shapeOutput(output: Output, scope: Scope, from: Position = []): Shaped {
  const { root } = planOf(output);
  const saysEmpty = output.empty === undefined ? undefined : holds(output.empty, scope);
  const providerComplete = output.complete === undefined || holds(output.complete, scope) === true;
  if (isLeaf(root)) return { state: saysEmpty ? "empty" : "ok", data: {}, complete: providerComplete };

  const filled = fillPage(root, output, withTextResult(root, scope), from);
  if (!filled) return { state: "invalid_response", reason: "too_large" };
  const { data, pass, rest } = filled;
  if (filled.shifted) return { state: "invalid_response", reason: "list_changed" };
  const complete = providerComplete && !rest && pass.cuts === 0;
  const showsSomething = root.each?.field.shown ?? [...(root.members?.values() ?? [])].some(({ shown }) => shown);
  const isUnrecognised = showsSomething && !pass.recognised;
  if (saysEmpty && (pass.lacking || isUnrecognised)) return { state: "empty", data: null, complete };
  if (pass.lacking) return { state: "invalid_response", reason: "required_field_missing", field: pass.lacking };
  // An answer with none of the fields is most likely an error in disguise, and says nothing about the subject.
  if (isUnrecognised) return { state: "invalid_response", reason: "unexpected_shape" };
  const isEmpty = complete && (saysEmpty ?? holdsNothing(filled));
  return { state: isEmpty ? "empty" : "ok", data, complete, ...(rest && { rest }) };
}

/** A text such as "42" was parsed as JSON on its way here, but is still the text that `fields: [text]` asks for. */
function withTextResult(root: Field, scope: Scope): Scope {
  const { result } = scope;
  const isText =
    result !== null && isScalar(result) && root.members?.has("text") && !root.members.get("text")?.computed;
  return isText ? { ...scope, result: { text: String(result) } } : scope;
}

/** Every list is there and empty, and nothing stands beside them but a count of none or the lack of a next page. */
function holdsNothing({ data, pass }: Filled): boolean {
  return pass.slots.length > 0 && pass.slots.every(({ items }) => items.length === 0) && isBlank(data, "");
}

function isBlank(value: Json, name: string): boolean {
  if (isJsonObject(value)) return Object.entries(value).every(([key, member]) => isBlank(member, key));
  return Array.isArray(value) || (!value && /count|total|more|next|cursor/i.test(name) && !/account/i.test(name));
}
