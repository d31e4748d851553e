import { type Principal, Problem, type Role, role } from "@onceward/contracts";
import { rolesIn } from "./principals.ts";

/** An administrator can do all that these can. Approving and calling are duties apart, and are not included. */
const withinAdministrator: Role[] = ["on_call", "auditor"];

export function grantableRoles(principal: Principal, org: string): Role[] {
  if (principal.operator) return role.options;
  const held = rolesIn(principal, org);
  return held.includes("administrator") ? inOrder([...held, ...withinAdministrator]) : [];
}

export function requireGrantable(principal: Principal, org: string, roles: Role[]): void {
  const grantable = grantableRoles(principal, org);
  const beyond = ["administrator" as const, ...roles].find((wanted) => !grantable.includes(wanted));
  if (beyond) throw new Problem(403, "forbidden", `This needs the role ${beyond}, which you do not hold in ${org}.`);
}

/** Each role once, in the same order everywhere. */
export const inOrder = (roles: Role[]): Role[] => role.options.filter((option) => roles.includes(option));

/** Nothing outlives the key that made it. */
export function expiryWithin({ expiresAt }: Principal, lifetimeMs: number): Date {
  return new Date(Math.min(Date.now() + lifetimeMs, expiresAt ? Date.parse(expiresAt) : Number.POSITIVE_INFINITY));
}
