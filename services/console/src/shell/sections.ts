import {
  Bell,
  ChartColumn,
  GitCompareArrows,
  Inbox,
  List,
  type LucideIcon,
  Plug,
  ScrollText,
  Settings,
  Stamp,
  Wrench,
} from "lucide-react";

export type Section = { name: string; path: string; key: string; icon: LucideIcon };

/** `key` follows `g` as a shortcut. */
export const sectionGroups: Record<string, Section[]> = {
  Operate: [
    { name: "Queue", path: "/queue", key: "q", icon: Inbox },
    { name: "Approvals", path: "/approvals", key: "p", icon: Stamp },
    { name: "Operations", path: "/operations", key: "o", icon: List },
    { name: "Activity", path: "/activity", key: "v", icon: ChartColumn },
    { name: "Alerts", path: "/alerts", key: "l", icon: Bell },
  ],
  Configure: [
    { name: "Connections", path: "/connections", key: "c", icon: Plug },
    { name: "Tools", path: "/tools", key: "t", icon: Wrench },
    { name: "Drift", path: "/drift", key: "d", icon: GitCompareArrows },
  ],
  Govern: [
    { name: "Audit trail", path: "/trail", key: "a", icon: ScrollText },
    { name: "Settings", path: "/settings", key: "s", icon: Settings },
  ],
};

export const sections = Object.values(sectionGroups).flat();
