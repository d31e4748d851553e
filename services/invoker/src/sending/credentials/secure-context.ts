import { createSecureContext, type SecureContext } from "node:tls";
import type { ConnectionVersion } from "@onceward/contracts";
import { codeOf, NotSentError } from "@onceward/egress";
import type { Secrets } from "./secrets.ts";

/** The client certificate and the authorities under a connection's `tls`. */
export async function secureContextOf(connection: ConnectionVersion, secrets: Secrets): Promise<SecureContext> {
  const [cert, key, ca] = await Promise.all(
    (["certificate", "key", "ca"] as const).map(
      (field) => connection.config.tls?.[field] && secrets.at(connection, `tls.${field}`),
    ),
  ).catch((error) => {
    throw new NotSentError("credential_unavailable", `The secrets under tls cannot be opened (${codeOf(error)}).`);
  });
  try {
    return createSecureContext({ cert, key, ca });
  } catch (error) {
    const advice = "Give PEM text, and a key that matches the certificate and has no passphrase.";
    throw new NotSentError(
      "credential_unavailable",
      `The settings under tls cannot be used (${codeOf(error)}). ${advice}`,
    );
  }
}
