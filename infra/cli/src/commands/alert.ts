import type { AlertDestination } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { CommandError, exitCodes } from "../exit.ts";
import { group, type ListOptions, listCommand, type OrgOptions, orgCommand } from "../options.ts";
import { fields, print } from "../output.ts";
import { printPages } from "../paging.ts";

const noDestination = "Alerts have no destination. Set one with `onceward alerts set`.";

function describe({ destination, signingSecret }: { destination?: AlertDestination; signingSecret?: string }): string {
  if (!destination) return noDestination;
  const { origin, ageingAfter, changedBy, changedAt } = destination;
  const changed = `${changedAt} by ${changedBy.name}`;
  return fields({ origin, "ageing after": ageingAfter, changed, "signing secret (shown once)": signingSecret });
}

export function addAlertCommands(program: Command): void {
  const alerts = group(program, "alerts", "alerts, and the webhook that they go to");

  listCommand(alerts, "recent alerts, newest first").action(async (options: ListOptions) => {
    await printPages(options, (page) => apiFromEnvironment().listAlerts({ org: options.org, ...page }), {
      raised: (alert) => alert.raisedAt,
      connection: (alert) => alert.connection,
      kind: (alert) => alert.kind,
      count: (alert) => alert.count,
      state: (alert) => alert.state,
      failure: (alert) => alert.failure,
      tools: (alert) => alert.tools,
    });
  });

  orgCommand(alerts, "set", "say where alerts go")
    .option("--url-env <variable>", "the environment variable that holds the webhook's URL, which is a secret")
    .option("--ageing-after <duration>", "how long a case may be open before it raises an alert; at first 15m")
    .action(async (options: OrgOptions & { urlEnv?: string; ageingAfter?: string }) => {
      const { org, urlEnv, ageingAfter } = options;
      const url = urlEnv && process.env[urlEnv]?.trim();
      if (urlEnv && !url) throw new CommandError("The variable that --url-env names is not set.");
      print(options, await apiFromEnvironment().setAlertDestination({ org, url, ageingAfter }), describe);
    });

  orgCommand(alerts, "show", "where alerts go").action(async (options: OrgOptions) =>
    print(options, await apiFromEnvironment().getAlertDestination({ org: options.org }), describe),
  );

  orgCommand(alerts, "test", "send a test message").action(async (options: OrgOptions) => {
    const delivery = await apiFromEnvironment().testAlertDestination({ org: options.org });
    const sentences = { sent: "Sent.", failed: `Not delivered: ${delivery.failure}.`, no_destination: noDestination };
    print(options, delivery, ({ outcome }) => sentences[outcome]);
    if (delivery.outcome !== "sent") process.exitCode = exitCodes.failed;
  });

  orgCommand(alerts, "off", "stop sending alerts").action(async (options: OrgOptions) =>
    print(options, await apiFromEnvironment().removeAlertDestination({ org: options.org }), () => noDestination),
  );
}
