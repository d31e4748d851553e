import { type Principal, Problem, type Role } from "@onceward/contracts";

/** On a route that names no organisation, a role in any organisation counts. */
export function requireRole(principal: Principal, wanted: readonly Role[], org: string | undefined): void {
  if (principal.session) throw new Problem(403, "forbidden", "A session token opens only its MCP endpoint.");
  if (principal.operator || rolesOf(principal, org).some((role) => wanted.includes(role))) return;
  const needed = wanted.length > 0 ? `the role ${wanted.join(" or ")} in this organisation` : "the operator's key";
  throw new Problem(403, "forbidden", `This needs ${needed}.`);
}

function rolesOf({ roles }: Principal, org: string | undefined): Role[] {
  if (org === undefined) return Object.values(roles).flat();
  // An organisation may be called `constructor`.
  return (Object.hasOwn(roles, org) && roles[org]) || [];
}
