import type { Issue } from "@onceward/contracts";
import type { Path } from "../mappings/calls.ts";

/** A warning is shown, but does not stop a change. */
export type Finding = Issue & { warning?: true };
export type Findings = Iterable<Finding>;

export const error = (path: Path, message: string): Finding => ({ path, message });
export const warning = (path: Path, message: string): Finding => ({ path, message, warning: true });

export const below = (prefix: Path, findings: Findings): Finding[] =>
  [...findings].map((finding) => ({ ...finding, path: [...prefix, ...finding.path] }));
