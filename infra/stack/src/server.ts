export const serverNames = ["nats", "postgres", "redis"] as const;
export type ServerName = (typeof serverNames)[number];

/** A server that Onceward runs itself, natively or in a container. */
export type Server = {
  host: string;
  port: number;
  start(): Promise<void>;
  /** `abruptly` skips the orderly shutdown, as a crash would. */
  stop(options?: { abruptly?: boolean }): Promise<void>;
  /** Starts again with no data. */
  wipe(): Promise<void>;
};

/** What one server is started from. */
export type ServerPlan = {
  /** The server's own folder, which exists. */
  directory: string;
  port: number;
  /** The administrator's password. */
  password: string;
  /** For NATS: its limits and users. */
  config: object;
  onCrash(error: Error): void;
};
