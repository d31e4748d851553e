import { type Actor, durationMs, type Principal, Problem } from "@onceward/contracts";
import type { Handlers, Log } from "@onceward/runtime";
import { sql } from "kysely";
import type { Principals } from "./principals.ts";
import type { AccessStore } from "./tables.ts";
import { issueToken, takeToken } from "./tokens.ts";

const linkLifetimeMs = durationMs("15m");
const signInLifetimeMs = durationMs("12h");

export function signInHandlers({ db, outbox }: AccessStore, principals: Principals, log: Log): Handlers {
  function signIn(principal: Principal) {
    const { actor } = principal;
    // The operator belongs to no organisation, and so to no trail. What they then do is in the trail that it concerns.
    if (principal.operator) log.info({ actor }, "the operator signed in");
    return outbox.transaction((trx, emit) => {
      for (const org of Object.keys(principal.roles))
        emit({ org, type: `${actor.kind}.signed_in`, actor, details: {} });
      return issueToken(trx, principal, { kind: "cookie", lifetimeMs: signInLifetimeMs });
    });
  }

  return {
    async createSignInLink(_input, { actor }) {
      // Otherwise a person could stay signed in for ever, without the identity provider being asked again.
      if (actor.kind !== "key") throw new Problem(403, "forbidden", "Only a key can make a sign-in link.");
      const maker = await principals.require(actor);
      const { token, expiresAt } = await issueToken(db, maker, { kind: "link", lifetimeMs: linkLifetimeMs });
      return { path: `/auth/link?token=${token}`, expiresAt };
    },

    async signInWithLink({ token }) {
      const link = await takeToken(db, "link", token).executeTakeFirst();
      const principal = link && (await principals.of(link.actor));
      if (!principal) throw new Problem(401, "link_expired", "This link has been used or has expired.");
      return signIn(principal);
    },

    async signInPerson({ email, name = null }) {
      // People can often choose their own display name, so the trail goes by the address.
      const actor: Actor = { kind: "person", id: email, name: email };
      const principal = await principals.of(actor);
      if (!principal) throw new Problem(403, "no_role", `${email} has no role in any organisation.`);
      await db.updateTable("people").set({ name, signed_in_at: sql`now()` }).where("email", "=", email).execute();
      return signIn(principal);
    },

    async signOut({ token }) {
      await takeToken(db, "cookie", token).execute();
      return {};
    },
  };
}
