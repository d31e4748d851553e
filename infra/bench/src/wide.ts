import { catalogueFormat } from "@onceward/contracts";
import { gatewayCallers, readCall } from "./callers.ts";
import { type Gateway, readTool, startGateway } from "./gateway.ts";
import { repeat, timeMs } from "./load.ts";
import { expectText } from "./post.ts";
import { printTable, progress } from "./report.ts";

/** Sets a job of some size up, and returns the time that it took. */
type Job = {
  name: string;
  unit: string;
  sizes: [small: number, large: number];
  run(org: string, size: number): Promise<number>;
};

// The provider sends each order twice, as text and as structured content.
const ordersPerMegabyte = 5000;

function jobsOf(gateway: Gateway): Job[] {
  const { stack, provider, addOrganisation } = gateway;
  const { api } = stack;

  async function cli(...args: string[]): Promise<void> {
    const { code, stderr } = await stack.cli(args);
    if (code !== 0) throw new Error(stderr);
  }

  async function configWith(org: string, mappings: number) {
    await provider.control({ extraTools: mappings });
    await addOrganisation(org);
    const tools = Object.fromEntries(
      Array.from({ length: mappings }, (_, number) => [`get_${number}`, readTool(`records.get_${number}`)]),
    );
    return { ...(await api.exportConfig({ org })), formats: ["mcp" as const], tools };
  }

  async function withTrail(org: string, rows: number): Promise<void> {
    await repeat(rows, 64, gatewayCallers(gateway, [{ org, key: await addOrganisation(org) }]).httpRead);
    await gateway.auditCaughtUp();
  }

  const catalogues = catalogueFormat.options.map(
    (format): Job => ({
      name: `First catalogue, ${format}`,
      unit: "tools",
      sizes: [12, 120],
      async run(org, size) {
        await api.applyConfig(await configWith(org, size));
        return timeMs(() => api.getCatalogue({ org, format }));
      },
    }),
  );

  return [
    {
      name: "Discovery",
      unit: "tools",
      sizes: [500, 5000],
      async run(org, size) {
        await addOrganisation(org);
        await provider.control({ extraTools: size - 3 });
        return timeMs(() => api.discover({ org, name: "shop" }));
      },
    },
    {
      name: "`onceward apply`",
      unit: "mappings",
      sizes: [500, 4990],
      async run(org, size) {
        const config = await configWith(org, size);
        return timeMs(() => stack.apply(config));
      },
    },
    ...catalogues,
    {
      name: "A read with a large reply",
      unit: "MB",
      sizes: [0.4, 4],
      async run(org, size) {
        const { post } = gatewayCallers(gateway, [{ org, key: await addOrganisation(org) }]);
        await provider.control({ orders: size * ordersPerMegabyte });
        return timeMs(async () => expectText((await post(readCall())).text, '"complete":false'), 5);
      },
    },
    {
      name: "`onceward audit verify`",
      unit: "rows",
      sizes: [10_000, 100_000],
      async run(_, size) {
        await withTrail(`trail-${size}`, size);
        return timeMs(() => cli("audit", "verify", "--org", `trail-${size}`));
      },
    },
    {
      name: "`onceward audit export`",
      unit: "rows",
      sizes: [10_000, 100_000],
      run: (_, size) => timeMs(() => cli("audit", "export", "--org", `trail-${size}`)),
    },
  ];
}

/** Everything besides calls, at one size and at ten times that. */
export async function wide(): Promise<void> {
  const gateway = await startGateway();
  const { stack, provider } = gateway;
  const rows: (string | number)[][] = [];
  let organisations = 0;
  for (const { name, unit, sizes, run } of jobsOf(gateway)) {
    progress(name);
    const row: (string | number)[] = [name];
    for (const size of sizes) {
      await provider.control({ extraTools: 0, orders: 3 });
      row.push(`${size.toLocaleString("en")} ${unit}`, await run(`org-${organisations++}`, size));
    }
    rows.push(row);
  }
  printTable(["Job", "Size", "ms", "Ten times that", "ms"], rows);
  printTable(
    ["Start-up", "ms"],
    [
      ["`onceward --help`", await timeMs(() => stack.cli(["--help"]), 5)],
      ["`onceward cases`", await timeMs(() => stack.cli(["cases", "--org", "org-0"]), 5)],
      ["`onceward run invoker`", await timeMs(() => stack.process("invoker").restart(), 3)],
    ],
  );
  await gateway.stop();
}
