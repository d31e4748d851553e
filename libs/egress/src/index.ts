export { type Channel, idleSocketMs, openChannel, pathOnOrigin, redirectOf } from "./channel.ts";
export { encodingOf } from "./decompress.ts";
export {
  type Ambiguous,
  ambiguous,
  type Head,
  type Outcome,
  type Reader,
  type Request,
  type Response,
} from "./exchange.ts";
export { codeOf, NotSentError, notSent } from "./not-sent.ts";
export { type EgressRules, parseAllowed, parseDenied } from "./rules.ts";
