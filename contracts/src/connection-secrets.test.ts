import { expect, test } from "vitest";
import { connection } from "./connection.ts";
import { secretsOf, withSecrets } from "./connection-secrets.ts";

test.for([
  { auth: { kind: "bearer", token: "SECRET" } },
  { auth: { kind: "header", name: "X-Key", value: "SECRET" } },
  { auth: { kind: "basic", username: "onceward", password: "SECRET" } },
  { auth: { kind: "oauth_client_credentials", clientId: "onceward", clientSecret: "SECRET", privateKey: "SECRET" } },
  { tls: { certificate: "SECRET", key: { env: "SECRET" }, ca: { file: "SECRET" } } },
  { events: { verify: { kind: "standard_webhooks", secret: "SECRET" }, operation: "event.id" } },
])("G4: every secret of %j is found, and nothing else", (settings) => {
  const config = connection.parse({ kind: "http", url: "https://bank.example", ...settings });
  const found = secretsOf(config);
  expect(found).toHaveLength(JSON.stringify(config).split("SECRET").length - 1);
  const sealed = withSecrets(
    config,
    found.map(({ path }) => ({ path, value: { sealed: true } })),
  );
  expect(JSON.stringify(connection.parse(sealed))).not.toContain("SECRET");
});
