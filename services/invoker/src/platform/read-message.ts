import {
  type Actor,
  isJsonObject,
  type JsonObject,
  maxCallBytes,
  orgName,
  Problem,
  parseInput,
} from "@onceward/contracts";
import { parseJson } from "@onceward/json";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** NATS has checked that the sender may use this subject, which is all that is known of them. */
export const natsActor = (org: string): Actor => ({ kind: "nats", id: org, name: "platform" });

export const orgOf = (subject: string): string => parseInput(orgName, subject.split(".")[3]);

/** A platform's message. No payload at all reads as an empty object. */
export function readMessage(data: Uint8Array): JsonObject {
  if (data.length > maxCallBytes) throw new Problem(413, "too_large", `A message may hold ${maxCallBytes} bytes.`);
  const parsed = parseJson(decode(data) || "{}", { inexactNumbers: "refuse" });
  if (!parsed.ok) throw new Problem(400, parsed.cause === "syntax" ? "invalid_json" : parsed.cause, parsed.detail);
  if (!isJsonObject(parsed.value)) throw new Problem(400, "invalid_json", "Expected a JSON object");
  return parsed.value;
}

function decode(data: Uint8Array): string {
  try {
    return utf8.decode(data);
  } catch {
    throw new Problem(400, "invalid_json", "Not valid UTF-8");
  }
}
