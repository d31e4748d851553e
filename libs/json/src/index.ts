export { canonicalJson, digestJson } from "./canonical.ts";
export { type Parsed, parseJson } from "./parse.ts";
