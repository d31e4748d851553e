import type { Role } from "@onceward/contracts";

export const roleNames: Record<Role, string> = {
  administrator: "administrator",
  on_call: "on-call",
  approver: "approver",
  auditor: "auditor",
  platform: "platform",
};

/** `no_read_back` as "No read back". */
export const humanise = (code: string) => code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");

const numbers = new Intl.NumberFormat("en-GB");
export const number = (value: number) => numbers.format(value);

export const count = (value: number, noun: string) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export function span(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return `${seconds}s`;
  if (hours < 1) return `${minutes}m`;
  if (hours < 48) return `${hours}h ${minutes % 60}m`;
  return `${Math.floor(hours / 24)}d`;
}

export const milliseconds = (ms: number) => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export const bytes = (size: number) => (size < 1000 ? `${Math.round(size)} B` : `${(size / 1000).toFixed(1)} kB`);
