import { type Endpoint, endpoints, type OutputOf, type PublicEndpointName } from "@onceward/contracts";
import { createContext, use } from "react";
import { roleNames } from "../ui/words.ts";

export type Me = OutputOf<"whoAmI">;
type Session = { me: Me; org: string };

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("This page needs an organisation.");
  return session;
}

export const membership = ({ me, org }: Session) => me.organisations.find((each) => each.org === org);

const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** Why the edge would refuse this person the endpoint, if it would. */
export function whyDenied(session: Session, name: PublicEndpointName): string | undefined {
  const { roles = [] }: Endpoint = endpoints[name];
  const held = membership(session)?.roles ?? [];
  if (session.me.operator || roles === "anyone" || roles.some((role) => held.includes(role))) return undefined;
  if (roles.length === 0) return "Only the operator may do this.";
  const needed = either.format(roles.map((role) => roleNames[role]));
  return `This needs the ${needed} role. You hold: ${held.map((role) => roleNames[role]).join(", ") || "none"}.`;
}
