import type { Config } from "@onceward/contracts";
import { stringify } from "yaml";

/** Lines are never folded, so that each expression stays whole in a diff. */
export const toYaml = (config: Config) => stringify(config, { lineWidth: 0, aliasDuplicateObjects: false });
