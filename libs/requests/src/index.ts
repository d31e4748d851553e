export { type BuiltRequest, buildRequest, type RequestSource } from "./build-request.ts";
export { checkRequest } from "./check-request.ts";
export { flattenSchema, propertiesOf } from "./flatten-schema.ts";
export { isReservedHeader } from "./headers.ts";
export { checkPath } from "./path.ts";
