import { type InputOf, type Receipt, writeState } from "@onceward/contracts";
import { type Command, Option } from "commander";
import { apiFromEnvironment } from "../api.ts";
import { exitCodes } from "../exit.ts";
import {
  group,
  type ListOptions,
  listCommand,
  type OrgOptions,
  orgCommand,
  positiveInteger,
  withLimit,
} from "../options.ts";
import { print } from "../output.ts";
import { printPages } from "../paging.ts";
import { exitCodeFor, renderReceipt } from "../receipt.ts";

type Filters = Omit<InputOf<"listOperations">, "org" | "limit" | "conversationId"> & { conversation?: string };
type NoteOptions = OrgOptions & { note?: string };

const maxWaitSeconds = 60;

export function addOperationCommands(program: Command): void {
  addOperations(group(program, "operations", "writes, and what became of them"));
  addApprovals(group(program, "approvals", "operations that wait for a member of staff"));
  addMismatches(group(program, "report", "reports on an organisation"));
}

function addOperations(operations: Command): void {
  listCommand(operations, "find operations, newest first")
    .option("--subject <id>", "of this end user")
    .option("--conversation <id>", "of this conversation")
    .option("--tool <name>", "of this tool")
    .addOption(new Option("--state <state>", "in this state").choices(writeState.options))
    .option("--unresolved", "that are not settled yet")
    .option("--idempotency-key <key>", "with this key")
    .option("--changed-since <time>", "changed since, such as 2027-01-02T09:00:00Z; in the order of change")
    .action(async ({ json, limit, conversation, ...filters }: ListOptions & Filters) => {
      const api = apiFromEnvironment();
      await printPages(
        { json, limit },
        (page) => api.listOperations({ ...filters, conversationId: conversation, ...page }),
        {
          operation: ({ operationId }) => operationId,
          created: ({ createdAt }) => createdAt,
          tool: ({ tool }) => tool,
          subject: ({ subject }) => subject,
          state: ({ state }) => state,
          reason: ({ reason }) => reason,
        },
      );
    });

  orgCommand(operations, "show <id>", "the receipt of an operation").action(async (id: string, options: OrgOptions) =>
    print(options, await apiFromEnvironment().getOperation({ org: options.org, id }), renderReceipt),
  );

  orgCommand(operations, "wait <id>", "wait until an operation is settled; exits with 0 only if it succeeded")
    .option("--timeout <seconds>", "give up after this long, with exit code 6", positiveInteger, 60)
    .action(async (id: string, options: OrgOptions & { timeout: number }) => {
      const receipt = await waitUntilSettled(options.org, id, Date.now() + options.timeout * 1000);
      print(options, receipt, renderReceipt);
      process.exitCode = exitCodeFor(receipt.state);
    });

  orgCommand(operations, "cancel <id>", "withdraw an operation that awaits approval")
    .option("--note <text>", "why")
    .action(async (id: string, { org, note, json }: NoteOptions) =>
      print({ json }, await apiFromEnvironment().cancelOperation({ org, id, note }), renderReceipt),
    );
}

async function waitUntilSettled(org: string, id: string, until: number): Promise<Receipt> {
  const api = apiFromEnvironment();
  while (true) {
    const wait = Math.max(0, Math.min((until - Date.now()) / 1000, maxWaitSeconds));
    const receipt = await api.getOperation({ org, id, wait });
    if (!receipt.unresolved || Date.now() >= until) return receipt;
  }
}

function addApprovals(approvals: Command): void {
  listCommand(approvals, "operations that await approval, oldest first").action(async (options: ListOptions) => {
    await printPages(
      options,
      (page) => apiFromEnvironment().listApprovals({ org: options.org, ...page }),
      {
        operation: ({ operationId }) => operationId,
        tool: ({ tool }) => tool,
        subject: ({ subject }) => subject,
        expires: ({ approval }) => approval.expiresAt,
        arguments: (held) => held.arguments,
      },
      "Nothing awaits approval.",
    );
  });

  orgCommand(approvals, "approve <id>", "approve and send an operation; exits with 0 only if it then succeeded")
    .option("--note <text>", "why")
    .action(async (id: string, { org, note, json }: NoteOptions) => {
      const receipt = await apiFromEnvironment().approveOperation({ org, id, note });
      print({ json }, receipt, renderReceipt);
      process.exitCode = exitCodeFor(receipt.state);
    });

  orgCommand(approvals, "reject <id>", "reject an operation, so that it is never sent")
    .option("--note <text>", "why")
    .action(async (id: string, { org, note, json }: NoteOptions) =>
      print({ json }, await apiFromEnvironment().rejectOperation({ org, id, note }), renderReceipt),
    );
}

function addMismatches(report: Command): void {
  withLimit(orgCommand(report, "mismatches", "what users were told, where the receipt says otherwise"))
    .option("--check", "exit with 1 if there are any")
    .action(async (options: ListOptions & { check?: boolean }) => {
      const found = await printPages(
        options,
        (page) => apiFromEnvironment().listMismatches({ org: options.org, ...page }),
        {
          at: ({ claimedAt }) => claimedAt,
          operation: ({ operationId }) => operationId,
          claimed: ({ outcome }) => outcome,
          receipt: ({ receiptState }) => receiptState,
          verdict: ({ verdict }) => verdict,
        },
        "Every claim matches its receipt.",
      );
      if (options.check && found.length > 0) process.exitCode = exitCodes.failed;
    });
}
