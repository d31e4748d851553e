import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { classifyAddress, isWithin } from "./classify-address.ts";
import { codeOf, NotSentError } from "./not-sent.ts";
import type { Resolve } from "./resolve.ts";
import { type EgressRules, hostAndPort, withoutBrackets } from "./rules.ts";

/** Only `vet` makes one. */
export type VettedAddress = string & { readonly vetted: unique symbol };

const askOperator = "Use a public HTTPS address, or ask the operator to allow this host and port (--allow-egress).";

/** Resolves the host once, and returns its addresses if every one of them may be dialled. */
export async function vet(url: URL, rules: EgressRules, resolve: Resolve): Promise<VettedAddress[]> {
  const granted = rules.allowed.has(hostAndPort(url));
  // URL has already rewritten octal, hexadecimal and integer spellings of an address.
  const host = withoutBrackets(url.hostname);
  if (!granted && url.protocol !== "https:") throw refused(`${url.origin} is not HTTPS. ${askOperator}`);
  if (!granted && /(^|\.)localhost\.*$/.test(host)) throw refused(`${host} is Onceward's own machine. ${askOperator}`);

  const addresses = isIP(host) ? [host] : await resolveOrExplain(host, granted, resolve);
  // Refusals leave the address out: it would tell an organisation about the operator's network.
  for (const address of addresses.map(ipaddr.parse)) {
    const addressClass = classifyAddress(address);
    if (addressClass === "metadata") throw refused(`${host} is a cloud metadata address, which is never allowed.`);
    if (granted) continue;
    if (addressClass === "private") throw refused(`${host} has a private or reserved address. ${askOperator}`);
    if (isWithin(address, rules.denied)) throw refused(`${host} is in a range that the operator has denied.`);
  }
  return addresses as VettedAddress[];
}

async function resolveOrExplain(host: string, granted: boolean, resolve: Resolve): Promise<string[]> {
  const failed = (cause: string) =>
    new NotSentError(
      "dns_failed",
      `${host} does not resolve (${cause}). Check its spelling and its public DNS records.`,
    );
  const addresses = await resolve(host, granted).catch((error) => Promise.reject(failed(codeOf(error))));
  if (addresses.length === 0) throw failed("no address");
  return addresses;
}

const refused = (detail: string) => new NotSentError("address_refused", detail);
