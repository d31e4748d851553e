import { lookup, Resolver } from "node:dns/promises";

/** `granted` is true for a host that the operator named. */
export type Resolve = (hostname: string, granted: boolean) => Promise<string[]>;

/**
 * The system's look-up runs on a few shared threads, which one customer's silent name server could fill. So it is
 * kept for the operator's own hosts, which may be in /etc/hosts or need a search domain.
 */
export const resolveWith =
  (resolver: Resolver): Resolve =>
  async (hostname, granted) => {
    if (granted) return (await lookup(hostname, { all: true })).map(({ address }) => address);
    const [ipv4, ipv6] = await Promise.allSettled([resolver.resolve4(hostname), resolver.resolve6(hostname)]);
    if (ipv4.status === "rejected" && ipv6.status === "rejected") throw ipv4.reason;
    return [ipv4, ipv6].flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
  };

export const resolveHost = resolveWith(new Resolver({ timeout: 1500, tries: 2 }));
