import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Range = [Address, number];

/** `metadata` hands out the cloud account's own credentials, so not even the operator can allow it. */
export type AddressClass = "public" | "private" | "metadata";

const ranges = (list: string) => list.trim().split(/\s+/).map(ipaddr.parseCIDR);

const metadata = ranges(`
  169.254.0.0/16 100.100.100.200/32 192.0.0.192/32 168.63.129.16/32
  fd00:ec2::/32 fd20:ce::254/128 fd00:c1::a9fe:a9fe/128 fd00:42::42/128 fd00:a9fe:a9fe::1/128 fe80::a9fe:a9fe/128`);

// The library's own range() calls several of these, and all unallocated IPv6, "unicast".
const special = ranges(`
  0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 192.31.196.0/24
  192.52.193.0/24 192.88.99.0/24 192.168.0.0/16 192.175.48.0/24 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24
  224.0.0.0/4 240.0.0.0/4
  2001::/23 2001:db8::/32 2002::/16 2620:4f:8000::/48 3ffe::/16 3fff::/20`);

const globalUnicast = ranges("2000::/3");
const endingInIpv4 = ranges("::/96 ::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48");

export function isWithin(address: Address, list: Range[]): boolean {
  return list.some((range) => range[0].kind() === address.kind() && address.match(range));
}

export function classifyAddress(address: Address): AddressClass {
  const carried = isWithin(address, endingInIpv4) ? ipaddr.fromByteArray(address.toByteArray().slice(12)) : address;
  if (isWithin(carried, metadata)) return "metadata";
  if (address.kind() === "ipv6" && !isWithin(address, globalUnicast)) return "private";
  return isWithin(address, special) ? "private" : "public";
}
