import { cursorPrefix, type JsonObject } from "@onceward/contracts";
import type { Rule } from "./rule.ts";
import { type Member, type Place, type Shape, type Shaping, shapeOf } from "./shape.ts";

const rule: Rule = {
  types: ["string"],
  description:
    "To read on after an answer that gave a cursor, repeat the call with that cursor. Otherwise leave it out.",
};

/** The root as it is exported. A remote's own `cursor` shares the argument, and is told apart by the prefix of ours. */
export function offerCursor(root: Place, pageable: boolean | undefined, shaping: Shaping): Shape {
  const shape = shapeOf(root, shaping);
  if (!pageable) return shape;
  const theirs = shape.members.get("cursor");
  const cursor: Member = {
    remoteName: "cursor",
    rule: theirs ? { anyOf: [theirs.rule, rule] } : rule,
    isRequired: theirs?.isRequired ?? false,
  };
  return { ...shape, members: new Map(shape.members).set("cursor", cursor) };
}

export function takeCursor(given: JsonObject, root: Shape): { own: JsonObject; cursor?: string } {
  const { cursor, ...own } = given;
  if (root.members.has("cursor") && !(typeof cursor === "string" && cursor.startsWith(cursorPrefix)))
    return { own: given };
  if (cursor === undefined || cursor === null || cursor === "") return { own };
  return { own, cursor: typeof cursor === "string" ? cursor : JSON.stringify(cursor) };
}
