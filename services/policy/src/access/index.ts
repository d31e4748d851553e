import type { ServiceContext, StoreContext } from "@onceward/runtime";
import { type CallerCheck, openCallerCheck } from "./caller-check.ts";
import { keyHandlers } from "./keys.ts";
import { openOperators } from "./operators.ts";
import { peopleHandlers } from "./people.ts";
import { openPrincipals } from "./principals.ts";
import { sessionHandlers } from "./sessions.ts";
import { signInHandlers } from "./sign-ins.ts";
import type { AccessStore } from "./tables.ts";
import { sweepTokensOnce } from "./tokens.ts";

export type Access = { mayStillCall: CallerCheck };

/** Serves the endpoints for keys, people and tokens. */
export async function openAccess<Tables>(context: ServiceContext, policyStore: StoreContext<Tables>): Promise<Access> {
  const store = policyStore as unknown as AccessStore;
  const operators = await openOperators(context);
  const principals = openPrincipals(store, operators);

  context.bus.serve({
    authenticate: ({ credential }) => principals.authenticate(credential),
    ...keyHandlers(store, principals),
    ...peopleHandlers(store, principals),
    ...sessionHandlers(store, principals),
    ...signInHandlers(store, principals, context.log),
  });
  context.every("sweep expired tokens", 60_000, () => sweepTokensOnce(store.db));
  return { mayStillCall: openCallerCheck(principals, operators) };
}
