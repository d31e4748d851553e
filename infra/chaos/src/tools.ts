export type Tool = { over: "mcp" | "http"; steps: string[]; readBack: boolean };

/** One tool for each way in which an outcome can be learnt. A step is also the provider's name for the request. */
export const tools = {
  refund: { over: "mcp", steps: ["refund"], readBack: true },
  payout: { over: "mcp", steps: ["payout"], readBack: true },
  notify: { over: "mcp", steps: ["notify"], readBack: false },
  charge: { over: "http", steps: ["charge"], readBack: false },
  transfer: { over: "http", steps: ["transfer"], readBack: true },
  replace_card: { over: "mcp", steps: ["block", "issue", "post"], readBack: true },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof tools;

export const timeoutMs = 1000;
/** Longer than the lease of a write with that timeout. */
export const longestPauseMs = 6500;
/** How long the provider may sit on a request before it acts. */
export const longestDelayMs = 2000;
