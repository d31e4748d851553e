export { freePort, waitUntil } from "@onceward/stack";
export { oncePerRun } from "./once-per-run.ts";
export { startProxy, type TcpProxy } from "./proxy.ts";
export { runCommand } from "./run-command.ts";
export { scratchDirectory } from "./scratch.ts";
export { cleanEnv, startServers, type TestServers } from "./servers.ts";
export type { ServiceProcess } from "./service-process.ts";
export { type Stack, type StackOptions, startStack } from "./stack.ts";
export { testBundle } from "./test-bundle.ts";
