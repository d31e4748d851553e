import type { ServiceContext, StoreContext } from "@onceward/runtime";
import { type CallerCheck, openCallerCheck } from "./caller-check.ts";
import { openOperators } from "./operators.ts";
import { openPrincipals } from "./principals.ts";
import type { AccessStore } from "./tables.ts";

export type Access = { mayStillCall: CallerCheck };

/** Serves the endpoints for keys, people and tokens. */
export async function openAccess<Tables>(context: ServiceContext, policyStore: StoreContext<Tables>): Promise<Access> {
  const store = policyStore as unknown as AccessStore;
  const operators = await openOperators(context);
  const principals = openPrincipals(store, operators);

  context.bus.serve({ authenticate: ({ credential }) => principals.authenticate(credential) });
  return { mayStillCall: openCallerCheck(principals, operators) };
}
