import { type Command, InvalidArgumentError, Option } from "commander";

export type JsonOptions = { json?: boolean };
export type OrgOptions = JsonOptions & { org: string };
export type ListOptions = OrgOptions & { limit: number };

/** A command that only holds others. Several files may add to one group. */
export function group(parent: Command, name: string, description: string): Command {
  return parent.commands.find((command) => command.name() === name) ?? parent.command(name).description(description);
}

type Placement = { isDefault?: boolean };

/** A command with `--json`. `usage` is its name and arguments, such as `show <id>`. */
export function jsonCommand(parent: Command, usage: string, description: string, placement?: Placement): Command {
  return parent.command(usage, placement).description(description).option("--json", "print JSON");
}

/** A command with `--org` and `--json`. */
export function orgCommand(parent: Command, usage: string, description: string, placement?: Placement): Command {
  return jsonCommand(parent, usage, description, placement).addOption(
    new Option("--org <name>", "the organisation").env("ONCEWARD_ORG").makeOptionMandatory(),
  );
}

/** A group's `list`, which also runs when no other command of the group is named. It adds `--limit`. */
export function listCommand(parent: Command, description: string): Command {
  return withLimit(orgCommand(parent, "list", description, { isDefault: true }));
}

export const withLimit = (command: Command): Command =>
  command.option("--limit <count>", "show at most this many", positiveInteger, 100);

export function positiveInteger(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Expected a whole number above 0.");
  return Number(text);
}
