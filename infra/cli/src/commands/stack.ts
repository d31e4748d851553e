import { orgName, serviceNames } from "@onceward/contracts";
import type { Platforms } from "@onceward/stack";
import { Argument, type Command, InvalidArgumentError } from "commander";

function parsePort(written: string): number {
  if (/^\d+$/.test(written) && Number(written) >= 1 && Number(written) <= 65_535) return Number(written);
  throw new InvalidArgumentError("Expected a port from 1 to 65535.");
}

function parseAddress(written: string): string {
  const [, port] = /^(?:[\w.-]+|\[[\da-f:.]+\]):(\d+)$/i.exec(written) ?? [];
  if (!port) throw new InvalidArgumentError("Expected HOST:PORT, such as 127.0.0.1:9000.");
  parsePort(port);
  return written;
}

function addPlatform(written: string, earlier: Platforms = {}): Platforms {
  const [, name = "", list = ""] = /^([a-z][a-z0-9-]*)=(.+)$/.exec(written) ?? [];
  const orgs = [...new Set(list.split(","))];
  if (list !== "*" && !orgs.every((org) => orgName.safeParse(org).success)) {
    throw new InvalidArgumentError("Expected NAME=ORG,ORG or NAME=*, all in lower case.");
  }
  if (serviceNames.some((service) => service === name)) throw new InvalidArgumentError(`${name} is a service's name.`);
  return { ...earlier, [name]: orgs };
}

const platformOption = [
  "--platform <name=orgs>",
  "a NATS user for an agent platform, and its organisations; may be repeated (default: platform=*)",
  addPlatform,
] as const;

// Each action loads its code when it runs, so that other commands do not pay for the services.
export function addStackCommands(program: Command): void {
  program
    .command("demo")
    .description("start everything with a demo bank, and play a short story through it")
    .option("--serve", "keep serving afterwards")
    .option("--data <directory>", "where data and keys are kept (default: .onceward with --serve, else not kept)")
    .option("--port <number>", "the port to serve HTTP on (default: 8080 if it is free)", parsePort)
    .option("--url <url>", "use the Onceward that runs there, whose operator.key is in --data")
    .option("--bank <host:port>", "where the bank listens; with --url, allow egress to it", parseAddress)
    .action(async (options) => (await import("../demo/demo.ts")).demo(options));

  program
    .command("up")
    .description("run every service in one process, with NATS, Postgres and Redis unless their URLs are set")
    .option("--data <directory>", "where data and keys are kept", ".onceward")
    .option("--port <number>", "the port to serve HTTP on", parsePort, 8080)
    .option(
      "--allow-egress <host:port>",
      "let connections reach this private address; may be repeated",
      (address: string, earlier: string[] = []) => [...earlier, parseAddress(address)],
    )
    .option(...platformOption)
    .action(async (options) => (await import("../serving/up.ts")).up(options));

  program
    .command("init")
    .description("write the users, keys and settings for running each service on its own")
    .argument("<directory>", "gets one folder for each service and server")
    .option("--nats <host:port>", "where the services find NATS", parseAddress, "nats:4222")
    .option("--postgres <host:port>", "where they find Postgres", parseAddress, "postgres:5432")
    .option("--redis <host:port>", "where they find Redis", parseAddress, "redis:6379")
    .option("--tls", "reach all three over TLS, and verify their certificates")
    .option(...platformOption)
    .action(async (directory, { platform, ...options }) => {
      const { everyOrganisation, writeDeployment } = await import("@onceward/stack");
      await writeDeployment(directory, { ...options, platforms: platform ?? everyOrganisation, env: process.env });
      console.log(`Wrote ${directory}. Back up ${directory}/keys: everything else in it is derived from that.`);
    });

  program
    .command("run")
    .description("run one service")
    .addArgument(new Argument("<service>").choices(serviceNames))
    .option("--settings <file>", "NAME=VALUE lines, for whatever the environment does not set")
    .action(async (service, options) => (await import("../serving/run.ts")).run(service, options));
}
