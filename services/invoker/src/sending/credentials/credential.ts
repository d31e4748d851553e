import type { ConnectionVersion } from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import type { HeaderMap } from "@onceward/upstream";
import type { Secrets } from "./secrets.ts";

export type Credential = {
  /** Headers that will still be good in `validForMs`. */
  headers(validForMs: number): Promise<HeaderMap>;
  /** Hears that the server answered 401 to these headers. Present if the credential can be renewed. */
  rejected?(headers: HeaderMap): void;
};

/** The credential will not work again until an administrator acts. */
export class NeedsAttention extends NotSentError {
  constructor(detail: string) {
    super("credential_unavailable", detail);
  }
}

export function staticCredential(connection: ConnectionVersion, secrets: Secrets): Credential {
  const { auth } = connection.config;

  async function headerSecret(path: string): Promise<string> {
    // A secret that was read from a file usually ends in a line break.
    const value = (await secrets.at(connection, path)).trim();
    if (/^[ -~]+$/.test(value)) return value;
    throw new NeedsAttention(`${path} holds a character that cannot go in a header.`);
  }

  return {
    async headers(): Promise<HeaderMap> {
      if (auth?.kind === "bearer") return { authorization: `Bearer ${await headerSecret("auth.token")}` };
      if (auth?.kind === "header") return { [auth.name.toLowerCase()]: await headerSecret("auth.value") };
      if (auth?.kind !== "basic") return {};
      const pair = `${auth.username}:${await secrets.at(connection, "auth.password")}`;
      return { authorization: `Basic ${Buffer.from(pair).toString("base64")}` };
    },
  };
}
