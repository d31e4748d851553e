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
  const path = target.pathname + target.search;
  const deadline = performance.now() + timeoutMs;
  const status = await channel.statusOf({ origin: target.origin, path, method: "POST", headers, body, deadline });
  await channel.close();
  if (typeof status === "number") return status < 300 ? { ok: true } : { ok: false, reason: `http_${status}` };
  return { ok: false, reason: status.kind === "not_sent" ? status.reason : status.cause };
}
