import type { ApiKey, Person, Role } from "@onceward/contracts";
import type { Command } from "commander";
import { apiFromEnvironment } from "../api.ts";
import {
  group,
  type JsonOptions,
  jsonCommand,
  type ListOptions,
  listCommand,
  type OrgOptions,
  orgCommand,
} from "../options.ts";
import { type Columns, fields, print } from "../output.ts";
import { printPages } from "../paging.ts";

type RoleOptions = OrgOptions & { role: Role[] };

const keyColumns: Columns<ApiKey> = {
  id: (key) => key.id,
  name: (key) => key.name,
  "ends in": (key) => key.hint,
  roles: (key) => key.roles,
  state: (key) => key.state,
  expires: (key) => key.expiresAt,
  "last used": (key) => key.lastUsedAt,
};

const personColumns: Columns<Person> = {
  email: (person) => person.email,
  name: (person) => person.name,
  roles: (person) => person.roles,
  "granted by": (person) => person.grantedBy.name,
  "last signed in": (person) => person.signedInAt,
};

const withRoles = (command: Command) =>
  command.requiredOption(
    "--role <roles>",
    "administrator, on_call, approver, auditor or platform; repeat it, or use commas",
    (text: string, earlier: string[] = []) => [...earlier, ...text.split(",").map((role) => role.trim())],
  );

export function addAccessCommands(program: Command): void {
  addKeyCommands(group(program, "keys", "keys for agent platforms and scripts"));
  addPeopleCommands(group(program, "people", "who may sign in, and with which roles"));

  jsonCommand(program, "whoami", "what your key may do").action(async (options: JsonOptions) => {
    print(options, await apiFromEnvironment().whoAmI({}), ({ actor, operator, organisations, expiresAt }) =>
      fields({
        Name: actor.name,
        Id: actor.id,
        Roles: operator ? "everything" : organisations.map(({ org, roles }) => `${roles.join(", ")} in ${org}`),
        Expires: expiresAt,
      }),
    );
  });

  jsonCommand(program, "sign-in", "print a link that signs a browser in once").action(async (options: JsonOptions) => {
    const { path, expiresAt } = await apiFromEnvironment().createSignInLink({});
    print(options, { url: new URL(path, process.env.ONCEWARD_URL).href, expiresAt }, ({ url }) => url);
  });
}

function addKeyCommands(keys: Command): void {
  listCommand(keys, "the organisation's keys, newest first").action(async (options: ListOptions) => {
    const fetchPage = (page: object) => apiFromEnvironment().listKeys({ org: options.org, ...page });
    await printPages(options, fetchPage, keyColumns, "No keys yet. Make one with `onceward keys create`.");
  });

  withRoles(orgCommand(keys, "create <name>", "make a key, and print it this once"))
    .option("--expires-in <duration>", "such as 12h or 365d (default: 90d)")
    .action(async (name: string, options: RoleOptions & { expiresIn?: string }) => {
      const { org, role: roles, expiresIn } = options;
      const made = await apiFromEnvironment().createKey({ org, name, roles, expiresIn });
      // The key alone goes to standard output, so that a script can capture it.
      print(options, made, ({ key }) => key);
      if (!options.json)
        console.error(`Its id is ${made.id}. It expires at ${made.expiresAt}, and is not shown again.`);
    });

  orgCommand(keys, "revoke <id>", "end a key, with its sessions and sign-ins").action(
    async (id: string, options: OrgOptions) => {
      print(options, await apiFromEnvironment().revokeKey({ org: options.org, id }), ({ name }) => `Revoked ${name}.`);
    },
  );
}

function addPeopleCommands(people: Command): void {
  listCommand(people, "the organisation's people").action(async (options: ListOptions) => {
    const fetchPage = (page: object) => apiFromEnvironment().listPeople({ org: options.org, ...page });
    await printPages(options, fetchPage, personColumns, "Nobody yet. Add someone with `onceward people set`.");
  });

  withRoles(orgCommand(people, "set <email>", "set a person's roles")).action(
    async (email: string, options: RoleOptions) => {
      const person = await apiFromEnvironment().setPerson({ org: options.org, email, roles: options.role });
      print(options, person, ({ email, roles }) => `${email} holds ${roles.join(", ")} in ${options.org}.`);
    },
  );

  orgCommand(people, "remove <email>", "take away a person's roles").action(
    async (email: string, options: OrgOptions) => {
      const person = await apiFromEnvironment().removePerson({ org: options.org, email });
      print(options, person, ({ email }) => `Removed ${email} from ${options.org}.`);
    },
  );
}
