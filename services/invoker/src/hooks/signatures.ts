import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { type HmacVerification, Problem } from "@onceward/contracts";
import { evaluate, type Scope } from "@onceward/expressions";

/** What a provider posted. Nothing in it is trusted yet. */
export type Posted = { headers: Record<string, string>; body: Buffer; receivedAtMs: number };

const toleranceMs = 5 * 60_000;
const secretShapes = { utf8: /./s, hex: /^([\da-f]{2})+$/i, base64: /^[\w+/-]{2,}={0,2}$/ };

export const notVerified = (why: string) => new Problem(401, "event_not_verified", why);

/** As specified at standardwebhooks.com. The header lists several signatures while a secret is being rotated. */
export function verifyStandardWebhook({ headers, body, receivedAtMs }: Posted, secret: string): void {
  const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures } = headers;
  if (!id || !timestamp || !signatures) throw notVerified("A webhook-id, -timestamp or -signature header is missing.");
  const key = keyFrom(secret.replace(/^whsec_/, ""), "base64");
  const expected = createHmac("sha256", key).update(`${id}.${timestamp}.`).update(body).digest("base64");
  requireOneOf(signatures.split(" "), `v1,${expected}`);
  requireFresh(timestamp, receivedAtMs);
}

export function verifyBasic({ headers }: Posted, username: string, password: string): void {
  const given = /^basic +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (!isSame(given, Buffer.from(`${username}:${password}`).toString("base64"))) {
    throw notVerified("The user name or password is wrong.");
  }
}

export function verifyHmac(
  { algorithm, encoding, secretEncoding, signature, timestamp }: HmacVerification,
  secret: string,
  { signed, scope, receivedAtMs }: { signed: Buffer | string; scope: Scope; receivedAtMs: number },
): void {
  const expected = createHmac(algorithm, keyFrom(secret, secretEncoding)).update(signed).digest(encoding);
  const given = textsOf(signature, scope).map((text) => (encoding === "hex" ? text.toLowerCase() : text));
  requireOneOf(given, expected);
  if (timestamp !== undefined) requireFresh(textsOf(timestamp, scope)[0], receivedAtMs);
}

export function textsOf(expression: string, scope: Scope): string[] {
  const result = evaluate(expression, scope);
  return (result.ok ? [result.value].flat() : []).filter((value) => typeof value !== "object").map(String);
}

/** Node decodes bad hex or base64 to an empty key, under which anyone could sign. */
function keyFrom(secret: string, encoding: keyof typeof secretShapes): Buffer {
  const written = encoding === "utf8" ? secret : secret.trim();
  if (!secretShapes[encoding].test(written)) throw notVerified(`The connection's event secret is not ${encoding}.`);
  return Buffer.from(written, encoding);
}

function requireOneOf(given: string[], expected: string): void {
  if (!given.slice(0, 16).some((text) => isSame(text, expected)))
    throw notVerified("The signature is missing or wrong.");
}

function requireFresh(unixSeconds: string | undefined, nowMs: number): void {
  const isFresh = Math.abs(Number(unixSeconds) * 1000 - nowMs) <= toleranceMs;
  if (!isFresh) throw notVerified("The event's timestamp is more than 5 minutes off.");
}

/** Hashing first gives both sides one length, so that not even that can be timed. */
function isSame(one: string, other: string): boolean {
  const digest = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(one), digest(other));
}
