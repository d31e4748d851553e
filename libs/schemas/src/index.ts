export { type Catalogue, type CatalogueTool, exportCatalogue, maxTools } from "./export/export-catalogue.ts";
export { portablePropertyNames, portableToolNames } from "./names.ts";
export { buildInput, checkSchema, type InputSource, type ToolInput, type Validated } from "./tool-input.ts";
