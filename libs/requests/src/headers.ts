import { isTransportHeader, type Json } from "@onceward/contracts";
import { Unbuildable } from "./unbuildable.ts";

const credentials = /^(authorization|cookie|(x-)?(api-?key|(auth|access)-token))$/;
const token = /^[a-z0-9][\w!#$%&'*+.^`|~-]*$/i;

/** Headers that carry a credential, frame the message, or tell a proxy where it goes. No mapping sets one. */
export function isReservedHeader(name: string): boolean {
  // CGI-style servers read both spellings as one header.
  const spelling = name.toLowerCase().replaceAll("_", "-");
  return credentials.test(spelling) || isTransportHeader(spelling);
}

export function checkHeaderName(name: string): string | undefined {
  if (!token.test(name)) return `${JSON.stringify(name)} is not a header's name`;
  return isReservedHeader(name) ? `The header ${name} is set by the connection alone` : undefined;
}

/** Names come out in lower case, and the last of two spellings wins. A null leaves its header out. */
export function toHeaders(entries: [name: string, value: Json][]): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [name, value] of entries) {
    const fault = checkHeaderName(name);
    if (fault) throw new Unbuildable(fault);
    if (value !== null) headers[name.toLowerCase()] = headerValue(name, value);
  }
  return headers;
}

function headerValue(name: string, value: Json): string {
  const parts = Array.isArray(value) ? value : [value];
  const text = parts.join(",");
  if (parts.some((part) => typeof part === "object") || /[^\x20-\x7e]/.test(text)) {
    throw new Unbuildable(`The header ${name} takes printable ASCII only`);
  }
  return text;
}
