import { type Answer, forModel, isSuccess } from "@onceward/contracts";

const asText = (answer: Answer) => JSON.stringify(forModel(answer));

/** An answer as each model API takes a tool's result, without anything that is meant for the platform. */
export const toolResult = {
  openai: (id: string, answer: Answer) => ({ role: "tool" as const, tool_call_id: id, content: asText(answer) }),
  openaiResponses: (id: string, answer: Answer) => ({
    type: "function_call_output" as const,
    call_id: id,
    output: asText(answer),
  }),
  anthropic: (id: string, answer: Answer) => ({
    type: "tool_result" as const,
    tool_use_id: id,
    content: asText(answer),
    is_error: !isSuccess(answer.state),
  }),
  gemini: ({ id, name }: { id?: string; name: string }, answer: Answer) => ({
    functionResponse: { id, name, response: { [isSuccess(answer.state) ? "output" : "error"]: forModel(answer) } },
  }),
  bedrock: (id: string, answer: Answer) => ({
    toolResult: {
      toolUseId: id,
      content: [{ text: asText(answer) }],
      status: isSuccess(answer.state) ? ("success" as const) : ("error" as const),
    },
  }),
};
