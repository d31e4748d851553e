import { z } from "zod";

/** In rising order of harm. */
export const tier = z.enum(["read", "low", "high", "critical"]);
export type Tier = z.infer<typeof tier>;
