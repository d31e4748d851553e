// Outside this repository, import from "onceward/client".
import { createClient } from "@onceward/client";

const { ONCEWARD_URL: url = "http://127.0.0.1:8080", ONCEWARD_KEY: key, ONCEWARD_ORG: org = "demo" } = process.env;

/** Your platform's own sign-in says who the subject is. The model never does. */
export const conversation = createClient({ url, key, org }).conversation({
  conversationId: crypto.randomUUID(),
  subject: { id: "c_1", verified: true },
});

export const model = process.env.MODEL ?? "scripted";
export const maxTurns = 20;
export const question = process.argv[2] ?? "Please refund £5 of order o_1.";
export const instructions =
  "You are a bank's support agent. Each tool result has a `state`, the `next` step you may take, and what you may " +
  "`say`. Never claim more than `say` does. If the state is unknown, use check_operation instead of trying again.";
