const KB = 1024;
const MB = 1024 * KB;

/** Hard limits. Past one of them, input is refused before any work is spent on it. */
export const limits = {
  argumentBytes: 256 * KB,
  jsonDepth: 32,
  replyBytes: 4 * MB,
  toolsPerServer: 5000,
  expressionCharacters: 4096,
  /** One NATS message as sent, which is the `max_payload` that the server must allow. */
  messageBytes: 8 * MB,
  /** One NATS message once decompressed. */
  inflatedMessageBytes: 128 * MB,
  pageItems: 500,
  timeoutMs: 120_000,
} as const;
