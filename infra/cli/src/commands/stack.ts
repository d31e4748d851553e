import { serviceNames } from "@onceward/contracts";
import { Argument, type Command, InvalidArgumentError } from "commander";

function parsePort(written: string): number {
  if (/^\d+$/.test(written) && Number(written) >= 1 && Number(written) <= 65_535) return Number(written);
  throw new InvalidArgumentError("Expected a port from 1 to 65535.");
}

// Each action loads its code when it runs, so that other commands do not pay for the services.
export function addStackCommands(program: Command): void {
  program
    .command("up")
    .description("run every service in one process, with NATS, Postgres and Redis unless their URLs are set")
    .option("--data <directory>", "where data and keys are kept", ".onceward")
    .option("--port <number>", "the port to serve HTTP on", parsePort, 7400)
    .option(
      "--allow-egress <host:port>",
      "let connections reach this private address; may be repeated",
      (address: string, earlier: string[] = []) => [...earlier, address],
    )
    .action(async (options) => (await import("../serving/up.ts")).up(options));

  program
    .command("run")
    .description("run one service, with its settings from the environment")
    .addArgument(new Argument("<service>").choices(serviceNames))
    .action(async (service) => (await import("../serving/run.ts")).run(service));
}
