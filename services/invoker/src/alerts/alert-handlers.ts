import { createHmac } from "node:crypto";
import { alertBinding } from "@onceward/contracts";
import type { Handlers } from "@onceward/runtime";
import type { Invoker } from "../invoker.ts";

const timeoutMs = 10_000;

/** As Standard Webhooks has it, so that a receiver can verify with any library for that. */
function signedHeaders(id: string, body: string, signingSecret: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(signingSecret.replace(/^whsec_/, ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** The invoker's part in alerts: it alone may open a destination and reach it, and it speaks to policy. */
export function alertHandlers({ bus, sender, store }: Invoker): Handlers {
  return {
    async sendAlert({ org, id, message }) {
      const { destination } = await bus.request("getSealedAlertDestination", { org });
      if (!destination) return { outcome: "no_destination" };
      const binding = alertBinding(org, destination.origin);
      const url = await sender.openSecret(destination.url, binding);
      const signingSecret = await sender.openSecret(destination.signingSecret, binding);
      const body = JSON.stringify(message);
      const headers = { "content-type": "application/json", ...signedHeaders(id, body, signingSecret) };
      const posted = await sender.postWebhook({ url, headers, body, timeoutMs });
      return posted.ok ? { outcome: "sent" } : { outcome: "failed", failure: posted.reason };
    },

    getAgeingThresholds: () => bus.request("listAgeingThresholds", {}),

    async getOutboxLags() {
      const [own, policy] = await Promise.all([
        store.outbox.lag(),
        bus.request("getPolicyOutboxLag", {}).catch(() => undefined),
      ]);
      return [
        { service: "invoker", oldestMs: own.oldestMs },
        { service: "policy", oldestMs: policy?.oldestMs },
      ];
    },
  };
}
