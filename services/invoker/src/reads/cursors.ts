import { randomBytes } from "node:crypto";
import { cursorPrefix, type Refusal } from "@onceward/contracts";
import { digestJson } from "@onceward/json";
import type { Position } from "@onceward/shaping";
import type { Allowed } from "../calls/decide.ts";
import { type IncomingCall, ownerOf } from "../calls/incoming.ts";
import type { Invoker } from "../invoker.ts";
import type { Page } from "./paging.ts";

/** Where a read goes on: which of the provider's pages, and how far into it. It holds none of the data. */
export type Bookmark = { page: Page; position: Position };

const lifetimeSeconds = 15 * 60;

export const invalidCursor: Refusal = {
  reason: "invalid_cursor",
  next: "correct",
  say: "That list cannot be continued, so it has to be read again from the start.",
  issues: [
    {
      path: ["cursor"],
      message:
        "Is expired or belongs to another call; keep the other arguments unchanged, or leave it out to start again",
    },
  ],
};

/**
 * A cursor is only a random name: short enough for a model to copy, with nothing in it to read or alter.
 * The key covers whom and what it was for, so that with anything else it finds nothing.
 */
function keyOf({ org, context }: IncomingCall, { mappingVersionId, args }: Allowed, cursor: string): string {
  return `cursor:${digestJson([org, ownerOf(context), context.subject?.attributes, mappingVersionId, args, cursor])}`;
}

export function cursorsFor({ sender }: Invoker, call: IncomingCall, allowed: Allowed) {
  return {
    /** Undefined while Redis is away. The answer is still worth giving, and still says that it is incomplete. */
    async issue(bookmark: Bookmark): Promise<string | undefined> {
      const cursor = cursorPrefix + randomBytes(12).toString("hex");
      const saving = sender.redis
        .pipeline()
        .set(keyOf(call, allowed, cursor), JSON.stringify(bookmark), "EX", lifetimeSeconds);
      const [[error] = [true]] = (await saving.exec()) ?? [];
      return error ? undefined : cursor;
    },

    async redeem(cursor: string): Promise<Bookmark | "unknown" | "unavailable"> {
      const [[error, saved] = [true]] =
        (await sender.redis
          .pipeline()
          .get(keyOf(call, allowed, cursor))
          .exec()) ?? [];
      if (error) return "unavailable";
      return typeof saved === "string" ? JSON.parse(saved) : "unknown";
    },
  };
}
