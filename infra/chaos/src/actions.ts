import { type Chance, pick } from "./chance.ts";
import { type ToolName, tools } from "./tools.ts";

/** Something that a user wants done once. */
export type Action = { id: string; tool: ToolName; subject: string; account: string };

/** One action in ten is on the same account as the one before it, so that writes also contend for a resource. */
export function planActions(chance: Chance, count: number): Action[] {
  return Array.from({ length: count }, (_, index) => {
    const holder = chance("shared", index) < 0.1 ? index - 1 : index;
    const subject = `customer${holder % 500}`;
    const tool = pick(Object.keys(tools) as ToolName[], chance("tool", index));
    return { id: `a${index}`, tool, subject, account: `${subject}/${holder}` };
  });
}
