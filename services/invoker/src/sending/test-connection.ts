import {
  type ConnectionStage,
  type ConnectionTest,
  type ConnectionVersion,
  connectionStage,
  type NotSentReason,
} from "@onceward/contracts";
import { NotSentError } from "@onceward/egress";
import { probe } from "@onceward/upstream";
import type { Link } from "./links.ts";
import { fetchOpenApi, openApiUrlOf, withCredential, withinListingLimits } from "./listing.ts";
import type { Parts } from "./parts.ts";
import { refusalOf } from "./refusal.ts";

type Finding = { stage: ConnectionStage; ok: boolean; detail: string };

const stageOfReason: Partial<Record<NotSentReason, ConnectionStage>> = {
  dns_failed: "dns",
  address_refused: "guard",
  connect_failed: "connect",
  tls_failed: "tls",
  credential_unavailable: "auth",
};

/** Uses a link of its own, so that every stage really runs. It calls no tool. */
export function testConnection(parts: Parts, connection: ConnectionVersion): Promise<ConnectionTest> {
  return withinListingLimits(parts, connection, async () => {
    const link = parts.links.open(connection);
    const finding = await examine(parts, connection, link).finally(link.close);
    return { ok: finding.ok, stages: stagesOf(finding, connection) };
  });
}

async function examine(parts: Parts, connection: ConnectionVersion, link: Link): Promise<Finding> {
  const url = new URL(connection.config.url);
  const reached = await probe(link.channel, url, {});
  if (typeof reached !== "number" && reached.kind === "not_sent") {
    return { stage: stageOfReason[reached.reason] ?? "connect", ok: false, detail: reached.detail ?? reached.reason };
  }
  // In TLS 1.3 a server rejects a client's certificate only after the handshake seems to be over.
  if (typeof reached !== "number" && reached.cause === "reset" && url.protocol === "https:") {
    const detail =
      "The server hung up just after TLS began. If it wants mutual TLS, check tls.certificate and tls.key.";
    return { stage: "tls", ok: false, detail };
  }

  let stage: ConnectionStage | undefined = "auth";
  try {
    await link.credential.headers(0);
    stage = undefined;
    return { stage: "protocol", ok: true, detail: await speak(parts, connection, link) };
  } catch (error) {
    const { reason, detail = reason } = refusalOf(error, parts.log);
    return { stage: stage ?? (reason === "credential_unavailable" ? "auth" : "protocol"), ok: false, detail };
  }
}

async function speak(parts: Parts, connection: ConnectionVersion, link: Link): Promise<string> {
  const { kind, url } = connection.config;
  if (kind === "mcp") {
    const { tools, revision, transport } = await withCredential(link, link.upstream.listTools);
    return `MCP ${revision} over ${transport === "http_sse" ? "HTTP+SSE" : "Streamable HTTP"}; tools listed: ${tools.length}.`;
  }
  const status = await probe(link.channel, new URL(url), await link.credential.headers(0));
  if (typeof status !== "number")
    throw new NotSentError("handshake_failed", "The server did not answer a GET of its URL.");
  if (status === 401)
    throw new NotSentError("credential_unavailable", "The server answered HTTP 401. Check the connection's `auth`.");
  if (status >= 500)
    throw new NotSentError("handshake_failed", `The server answered HTTP ${status} to a GET of its URL.`);
  const source = openApiUrlOf(connection);
  if (source) await fetchOpenApi(parts, connection, link, source);
  const caveat = status < 300 ? "" : " That does not show whether the credential is good.";
  return `A GET of the URL gives HTTP ${status}.${caveat}${source ? " The OpenAPI document was fetched." : ""}`;
}

function stagesOf(finding: Finding, { config }: ConnectionVersion): ConnectionTest["stages"] {
  const reached = connectionStage.options.indexOf(finding.stage);
  return connectionStage.options.map((stage, index) => {
    if (index === reached) return { stage, state: finding.ok ? "passed" : "failed", detail: finding.detail };
    // The guard refuses some URLs without a look-up.
    const wasLeftOut =
      (stage === "dns" && finding.stage === "guard") ||
      (stage === "tls" && !/^https:/i.test(config.url)) ||
      (stage === "auth" && !config.auth);
    return { stage, state: index > reached || wasLeftOut ? "skipped" : "passed" };
  });
}
