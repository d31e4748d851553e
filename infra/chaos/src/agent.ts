import { setTimeout as sleep } from "node:timers/promises";
import type { Action } from "./actions.ts";
import { type Chance, pick } from "./chance.ts";
import type { Call, Reply } from "./checker/history.ts";
import { org } from "./configuration.ts";

type Answer = Reply & { confirmation?: { token: string } };
type Try = { action: Action; nth: number; id: string; note: string };
type Gateway = { edgeUrls: string[]; key: string };

/** Short at first, so that tries overlap, and then longer, so that a slow machine is not buried under them. */
const patienceMs = (nth: number) => 3000 * nth;
const maxTries = 12;
const wordings = ["The customer asked for this", "As requested", "Trying again, sorry", "Please do this now"];

/**
 * The worst caller that Onceward has to expect. Every try has a fresh idempotency key and conversation, and most are
 * reworded. It tries again when told to hold, sometimes calls twice at once, and sometimes repeats a success.
 */
export function createAgent({ edgeUrls, key }: Gateway, chance: Chance) {
  const calls: Call[] = [];

  async function call(attempt: Try, confirmation?: string): Promise<Answer | undefined> {
    const { action, nth, id, note } = attempt;
    const body = {
      tool: action.tool,
      arguments: { action: action.id, account: action.account, note },
      context: { subject: { id: action.subject, verified: true }, conversationId: id, confirmation },
      idempotencyKey: id,
    };
    const startedAt = performance.now();
    const reply = await fetch(`${pick(edgeUrls, chance("edge", id))}/v1/orgs/${org}/calls`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(patienceMs(nth)),
    })
      .then(async (response) => {
        const answer = (await response.json()) as Answer;
        return response.ok ? answer : undefined;
      })
      .catch(() => undefined);
    calls.push({ id, action: action.id, tool: action.tool, note, startedAt, endedAt: performance.now(), reply });
    return reply?.confirmation && !confirmation
      ? call({ ...attempt, id: `${id}-confirmed` }, reply.confirmation.token)
      : reply;
  }

  async function pursue(action: Action): Promise<void> {
    let note = "";
    for (let nth = 1; nth <= maxTries; nth++) {
      const id = `${action.id}-${nth}`;
      const worded = (id: string) => `${pick(wordings, chance("wording", id))} (${id})`;
      if (!note || chance("reword", id) < 0.7) note = worded(id);
      const twin = chance("twin", id) < 0.1 && call({ action, nth, id: `${id}-twin`, note: worded(`${id}-twin`) });
      const [answer] = await Promise.all([call({ action, nth, id, note }), twin]);
      if (chance("again", id) >= urgeToRetry(answer)) return;
      await sleep(chance("wait", id) * 300 * nth);
    }
  }

  return { calls, pursue };
}

function urgeToRetry(answer: Answer | undefined): number {
  if (answer?.state === "confirmed_success" || answer?.reason === "possible_duplicate") return 0.15;
  const toldToHold = answer?.related || ["unknown", "in_progress", "partial"].includes(answer?.state ?? "");
  return toldToHold ? 0.6 : 1;
}
