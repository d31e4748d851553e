import ipaddr from "ipaddr.js";
import { classifyAddress, type Range } from "./classify-address.ts";

/** The operator's word on where traffic may go. No organisation has a say in it. */
export type EgressRules = { allowed: ReadonlySet<string>; denied: Range[] };

const entries = (list: string) => list.split(/[\s,]+/).filter(Boolean);

export const withoutBrackets = (hostname: string) => hostname.replace(/^\[(.*)\]$/, "$1");

export const hostAndPort = ({ hostname, port, protocol }: URL) =>
  `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;

/** Reads `HOST:PORT` exceptions. Throws a RangeError that names the bad one. */
export function parseAllowed(list: string): EgressRules["allowed"] {
  return new Set(
    entries(list).map((entry) => {
      const url = /^[^/@?#*]+:\d+$/.test(entry) ? URL.parse(`http://${entry}`) : null;
      if (!url) throw new RangeError(`${entry} is not HOST:PORT`);
      const host = withoutBrackets(url.hostname);
      if (ipaddr.isValid(host) && classifyAddress(ipaddr.parse(host)) === "metadata") {
        throw new RangeError(`${entry} is a cloud metadata address, which cannot be allowed`);
      }
      return hostAndPort(url);
    }),
  );
}

/** Reads addresses and CIDR ranges. Throws a RangeError that names the bad one. */
export function parseDenied(list: string): EgressRules["denied"] {
  return entries(list).map((entry) => {
    const range = entry.includes("/") ? entry : `${entry}/${entry.includes(":") ? 128 : 32}`;
    // The library reads "10/8" as 0.0.0.10/8, which would deny something other than was meant.
    if (!ipaddr.IPv4.isValidCIDRFourPartDecimal(range) && !ipaddr.IPv6.isValidCIDR(range)) {
      throw new RangeError(`${entry} is not an address or a CIDR range`);
    }
    return ipaddr.parseCIDR(range);
  });
}
