import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Facts } from "../ui/page.tsx";
import { sections } from "./sections.ts";

const shortcuts: [string, string][] = [
  ["Jump to anything", "/"],
  ["Next row", "j"],
  ["Previous row", "k"],
  ["Open the row", "Enter"],
  ["Select the row", "x"],
  ...sections.map(({ name, key }): [string, string] => [name, `g ${key}`]),
];

export function ShortcutsDialog({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" className="shortcuts" onClose={onClose}>
      <Facts of={Object.fromEntries(shortcuts.map(([name, keys]) => [name, <kbd key={name}>{keys}</kbd>]))} />
      <div className="row end">
        <Button onClick={onClose}>Close</Button>
      </div>
    </Dialog>
  );
}
