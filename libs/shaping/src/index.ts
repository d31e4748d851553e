export { checkOutput } from "./check-output.ts";
export type { Position } from "./fill-page.ts";
export { pickFields } from "./pick-fields.ts";
export { canPage } from "./plan.ts";
export { type Shaped, shapeOutput } from "./shape-output.ts";
