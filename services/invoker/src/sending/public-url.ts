import { type ConnectionVersion, Problem } from "@onceward/contracts";

/** The connection's own address in Onceward's API. */
export function connectionUrlOf(publicUrl: string | undefined, { org, name }: ConnectionVersion): string {
  if (!publicUrl) throw new Problem(409, "no_public_url", "The operator must set ONCEWARD_PUBLIC_URL for the invoker.");
  return `${publicUrl.replace(/\/+$/, "")}/v1/orgs/${org}/connections/${name}`;
}
