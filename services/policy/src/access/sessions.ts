import { durationMs, Problem } from "@onceward/contracts";
import { type Handlers, newId } from "@onceward/runtime";
import { sql } from "kysely";
import { requireOrganisation } from "../organisations/revision.ts";
import type { Principals } from "./principals.ts";
import type { AccessStore } from "./tables.ts";
import { issueToken, takeToken } from "./tokens.ts";

// The context travels with every call of the session.
const maxContextBytes = 16 * 1024;

export const sessionHandlers = ({ db, outbox }: AccessStore, principals: Principals): Handlers => ({
  async createSession({ org, context, expiresIn }, { actor }) {
    if (Buffer.byteLength(JSON.stringify(context)) > maxContextBytes) {
      throw Problem.invalid([{ path: ["context"], message: `Must be at most ${maxContextBytes} bytes as JSON` }]);
    }
    const maker = await principals.require(actor);
    await requireOrganisation(db, org);
    // Without one, the limits that apply to each conversation would have nothing to count by.
    const { conversationId = newId(), subject } = context;
    const session = { org, context: { ...context, conversationId } };
    return outbox.transaction(async (trx, emit) => {
      const issued = await issueToken(trx, maker, { kind: "session", lifetimeMs: durationMs(expiresIn), session });
      const details = { verified: subject?.verified ?? false, expiresAt: issued.expiresAt };
      emit({ org, type: "session.created", actor, details, subject: subject?.id, personal: { conversationId } });
      return { ...issued, conversationId };
    });
  },

  async endSession({ org, token }) {
    const ended = await takeToken(db, "session", token)
      .where(sql<boolean>`starts_with(session, ${`{"org":"${org}",`})`)
      .executeTakeFirst();
    return { ended: ended !== undefined };
  },
});
