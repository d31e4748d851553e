import { type EgressRules, openChannel } from "@onceward/egress";

export type Webhook = { url: string; headers: Record<string, string>; body: string; timeoutMs: number };
export type WebhookResult = { ok: true } | { ok: false; reason: string };

/** One guarded POST to an address that is no connection. It follows no redirect and reads no body. */
export async function postWebhook(
  rules: EgressRules,
  { url, headers, body, timeoutMs }: Webhook,
): Promise<WebhookResult> {
  const target = URL.parse(url);
  if (!target || !/^https?:$/.test(target.protocol)) return { ok: false, reason: "invalid_request" };
  const channel = openChannel([url], { rules });
  let status: number | undefined;
  const outcome = await channel.send({
    origin: target.origin,
    path: target.pathname + target.search,
    method: "POST",
    headers,
    body,
    maxBytes: 0,
    deadline: performance.now() + timeoutMs,
    stream(head, hangUp) {
      status = head.status;
      hangUp();
      return undefined;
    },
  });
  await channel.close();
  if (status) return status < 300 ? { ok: true } : { ok: false, reason: `http_${status}` };
  return {
    ok: false,
    reason: outcome.kind === "not_sent" ? outcome.reason : outcome.kind === "ambiguous" ? outcome.cause : "reset",
  };
}
