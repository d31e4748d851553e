import { isJsonObject, Problem, problemDetails } from "@onceward/contracts";

/** The problem that a reply holds, if it is one. */
export function toProblem(reply: unknown): Problem | undefined {
  if (!isJsonObject(reply) || !String(reply.type).startsWith("urn:onceward:problem:")) return undefined;
  const details = problemDetails.safeParse(reply);
  return details.success ? Problem.from(details.data) : undefined;
}
