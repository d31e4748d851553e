import type { CallToolResult, ElicitRequestFormParams, InputRequiredResult } from "@modelcontextprotocol/server";
import {
  type Actor,
  type Answer,
  answerNotKnown,
  type CallContext,
  forModel,
  isJsonObject,
  isSuccess,
  type JsonObject,
  Problem,
} from "@onceward/contracts";
import type { Calls } from "../http/forward-call.ts";

/** What a session token was issued for. Nothing that an MCP client sends can change it. */
export type Session = { org: string; context: CallContext; actor: Actor };

export type ToolCall = {
  name: string;
  arguments?: JsonObject;
  /** A 2026-07-28 client sends both when it repeats a call with the user's reply. */
  requestState?: unknown;
  inputResponses?: unknown;
};

const declined: Answer = {
  state: "not_attempted",
  reason: "confirmation_declined",
  next: "explain",
  say: "You did not confirm it, so I have not sent this request.",
};

export function toToolResult(answer: Answer): CallToolResult {
  const shown = forModel(answer);
  return {
    content: [{ type: "text", text: JSON.stringify(shown) }],
    structuredContent: shown,
    isError: !isSuccess(answer.state),
  };
}

export function runCall(calls: Calls, session: Session, call: ToolCall, confirmation?: string): Promise<Answer> {
  const { org, actor } = session;
  const context = confirmation === undefined ? session.context : { ...session.context, confirmation };
  return calls.forward({ org, tool: call.name, arguments: call.arguments, context }, actor).catch((error) => {
    if (error instanceof Problem && error.status >= 500) return answerNotKnown;
    throw error;
  });
}

/** The user must tick the box, so that a client which accepts an empty form by itself confirms nothing. */
export const confirmationForm = (summary: string): ElicitRequestFormParams => ({
  message: summary,
  requestedSchema: {
    type: "object",
    properties: { confirm: { type: "boolean", title: "Yes, go ahead" } },
    required: ["confirm"],
  },
});

/** Runs the call with its token if the user's reply to the form is a yes. */
export async function runIfConfirmed(calls: Calls, session: Session, call: ToolCall, token: string, reply: unknown) {
  const yes = isJsonObject(reply) && reply.action === "accept" && isJsonObject(reply.content) && reply.content.confirm;
  return yes === true ? runCall(calls, session, call, token) : declined;
}

/** An empty `elicitation` means forms, as it did before there were modes. */
export function showsForms(capabilities: unknown): boolean {
  if (!isJsonObject(capabilities) || !isJsonObject(capabilities.elicitation)) return false;
  return "form" in capabilities.elicitation || !("url" in capabilities.elicitation);
}

/** A call in one exchange. A 2026-07-28 client that shows forms is asked to come back with the confirmation. */
export async function callTool(
  calls: Calls,
  session: Session,
  call: ToolCall,
  capabilities: unknown,
): Promise<CallToolResult | InputRequiredResult> {
  const reply = isJsonObject(call.inputResponses) ? call.inputResponses.confirmation : undefined;
  // The state is policy's own token: signed, single-use, and bound to this subject and these arguments.
  const answer = await (typeof call.requestState === "string" && reply !== undefined
    ? runIfConfirmed(calls, session, call, call.requestState, reply)
    : runCall(calls, session, call));
  if (!answer.confirmation || !showsForms(capabilities)) return toToolResult(answer);
  const { token, summary } = answer.confirmation;
  return {
    resultType: "input_required",
    inputRequests: { confirmation: { method: "elicitation/create", params: confirmationForm(summary) } },
    requestState: token,
  };
}
