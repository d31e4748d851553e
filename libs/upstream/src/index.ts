export { type Attempt, type HeaderMap, within } from "./attempt.ts";
export { fetchDocument } from "./document.ts";
export {
  beginAuthorisation,
  finishAuthorisation,
  type Grant,
  grantClientCredentials,
  type OAuthClient,
  type PendingGrant,
  refreshGrant,
} from "./oauth/flows.ts";
export { GrantRefused, type Tokens } from "./oauth/token.ts";
export { probe } from "./probe.ts";
export { retryAfterMsOf } from "./response.ts";
export { openUpstream, type Upstream } from "./upstream.ts";
