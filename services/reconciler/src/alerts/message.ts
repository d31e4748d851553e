import type { AlertKind, JsonObject } from "@onceward/contracts";
import type { AlertRow } from "../tables.ts";

const counted = (count: number, one: string, many: string) => `${count} ${count === 1 ? one : many}`;

const sentences: Record<AlertKind, (count: number) => string> = {
  ageing_case: (count) => `${counted(count, "case has", "cases have")} been open too long`,
  drift: (count) => `${counted(count, "tool is", "tools are")} suspended until an administrator reviews a change`,
  failing_credential: () => "the credential is being refused, or cannot be renewed",
  open_breaker: (count) => `the server kept failing, and the breaker opened ${counted(count, "time", "times")}`,
};

/**
 * Slack shows `text`, and programs read `alert`. Both hold only counts and names, never a subject or a provider's
 * words. Names are letters, digits, _ and -, so they cannot mention anyone or form a link.
 */
export function alertMessage({ id, org, connection, kind, count, tools, raised_at }: AlertRow): JsonObject {
  const concerning = tools.length > 0 ? ` (${tools.map((tool) => `\`${tool}\``).join(", ")})` : "";
  return {
    text: `Onceward, \`${org}\`, connection \`${connection}\`: ${sentences[kind](count)}${concerning}.`,
    alert: { id, org, connection, kind, count, tools, raisedAt: raised_at.toISOString() },
  };
}

export const testMessage = (org: string): JsonObject => ({
  text: `Onceward, \`${org}\`: this is a test. Alerts will arrive here.`,
});
