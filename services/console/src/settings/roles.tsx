import { type Role, role } from "@onceward/contracts";
import { membership, useSession } from "../api/session.ts";
import type { FormValues } from "../ui/dialog.tsx";
import { Choice, Choices } from "../ui/fields.tsx";
import { humanise, roleNames } from "../ui/words.ts";

const rights: Record<Role, string> = {
  administrator: "Configures the organisation, and does all that on-call and auditors can.",
  on_call: "Works the queue, pauses writes and searches the trail.",
  approver: "Approves or rejects held operations.",
  auditor: "Reads the configuration, and verifies and exports the trail.",
  platform: "Makes the agent's calls.",
};

export const listRoles = (roles: Role[]) => roles.map((each) => humanise(roleNames[each])).join(", ");

export function chosenRoles(form: FormValues): Role[] {
  const roles = form.all("roles") as Role[];
  if (roles.length === 0) throw new Error("Choose at least one role.");
  return roles;
}

export function RoleChoices({ held = [] }: { held?: Role[] }) {
  const session = useSession();
  const mayGrant = session.me.operator ? role.options : (membership(session)?.mayGrant ?? []);
  return (
    <Choices legend="Roles">
      {role.options.map((each) => {
        const isOpen = mayGrant.includes(each) || held.includes(each);
        return (
          <Choice
            key={each}
            name="roles"
            value={each}
            label={listRoles([each])}
            hint={isOpen ? rights[each] : "You cannot grant a role that you do not hold."}
            disabled={!isOpen}
            defaultChecked={held.includes(each)}
          />
        );
      })}
    </Choices>
  );
}
