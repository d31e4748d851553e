export { type Attempt, type HeaderMap, within } from "./attempt.ts";
export { fetchDocument } from "./document.ts";
export { retryAfterMsOf } from "./response.ts";
export { openUpstream, type Upstream } from "./upstream.ts";
