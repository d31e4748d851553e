import { createHmac, randomUUID, timingSafeEqual } from "node:crypto";
import { durationMs, type JsonObject, type MappingVersion, type Refusal } from "@onceward/contracts";
import { canonicalJson } from "@onceward/json";
import { refusal } from "./refusals.ts";

/** What a subject agrees to. A token opens nothing else. */
export type Proposal = { version: MappingVersion; owner: string[]; args: JsonObject };

export type Signing = { key: Buffer; now: number };

/** Tokens hold no state here. The ledger lets each id be used once. */
export function checkConfirmation(
  token: string | undefined,
  proposal: Proposal,
  signing: Signing,
): { id: string } | { refusal: Refusal } {
  const askAgain = (reason: "confirmation_required" | "confirmation_invalid" | "confirmation_expired") => ({
    refusal: refusal(reason, { confirmation: issue(proposal, signing) }),
  });
  if (!token) return askAgain("confirmation_required");
  const [id = "", expiresAt] = token.split(".");
  const [given, expected] = [Buffer.from(token), Buffer.from(sign(id, Number(expiresAt), proposal, signing.key))];
  if (given.length !== expected.length || !timingSafeEqual(given, expected)) return askAgain("confirmation_invalid");
  return signing.now < Number(expiresAt) ? { id } : askAgain("confirmation_expired");
}

function issue(proposal: Proposal, { key, now }: Signing): Refusal["confirmation"] {
  const expiresAt = now + durationMs(proposal.version.mapping.confirmWithin ?? "10m");
  return {
    token: sign(randomUUID(), expiresAt, proposal, key),
    summary: summarise(proposal),
    expiresAt: new Date(expiresAt).toISOString(),
  };
}

function sign(id: string, expiresAt: number, { version, owner, args }: Proposal, key: Buffer): string {
  const signature = createHmac("sha256", key).update(canonicalJson([id, expiresAt, version.id, owner, args]));
  return `${id}.${expiresAt}.${signature.digest("base64url")}`;
}

/** Line breaks, direction marks and invisible characters would let one argument pose as another. */
const deceptive = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

function summarise({ version: { tool }, args }: Proposal): string {
  const action = tool.charAt(0).toUpperCase() + tool.slice(1).replaceAll("_", " ");
  const values = Object.entries(args).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  const summary = values.length > 0 ? `${action} (${values.join(", ")})` : action;
  return summary.replace(deceptive, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
