import { type HmacVerification, isJsonObject, type Json, Problem, type ProviderEvents } from "@onceward/contracts";
import { evaluate, references } from "@onceward/expressions";
import { parseJson } from "@onceward/json";
import { idFrom } from "../writes/classify.ts";
import { pathsReadBy, reducedTo } from "./event-fields.ts";
import { notVerified, type Posted, textsOf, verifyBasic, verifyHmac, verifyStandardWebhook } from "./signatures.ts";

/** An event as far as its provider vouches for it. */
export type VerifiedEvent = { event: Json; identity: Json; operation?: string; reference?: string };

const maxEventsPerPost = 1000;

/** The events in a post. Throws a 401 problem unless every one of them is verified. */
export function verifiedEvents(config: ProviderEvents, secret: string, posted: Posted): VerifiedEvent[] {
  return verify(config, secret, posted).map(({ event, identity }) => {
    const named = (expression?: string) => (expression === undefined ? undefined : idFrom(expression, { event }));
    return {
      event,
      identity: named(config.id) ?? identity,
      operation: named(config.operation),
      reference: named(config.reference),
    };
  });
}

function verify(config: ProviderEvents, secret: string, posted: Posted): VerifiedEvent[] {
  const { verify: scheme } = config;
  const { headers, body, receivedAtMs } = posted;
  const http = { headers, body: body.toString() };
  if (scheme.kind === "standard_webhooks") {
    verifyStandardWebhook(posted, secret);
    return eventsIn(config, http).map((event, at) => ({ event, identity: `${headers["webhook-id"]} ${at}` }));
  }
  if (scheme.kind === "basic") verifyBasic(posted, scheme.username, secret);
  else if (signsBody(scheme)) {
    const signed = scheme.signed === undefined ? body : signedText(scheme, { http });
    verifyHmac(scheme, secret, { signed, scope: { http }, receivedAtMs });
  } else return eventsIn(config, http).map((event) => signedPart(scheme, secret, event, posted));
  return eventsIn(config, http).map((event) => ({ event, identity: event }));
}

const signsBody = ({ signed, signedFields }: HmacVerification) =>
  !signedFields && (signed === undefined || references(signed).includes("http.body"));

/** Whoever has seen one such event can change the fields that its signature leaves out, so those are dropped. */
function signedPart(scheme: HmacVerification, secret: string, event: Json, { headers, receivedAtMs }: Posted) {
  const scope = { event, http: { headers } };
  const { signedFields } = scheme;
  const signed = signedFields?.map((path) => fieldAt(event, path)).join(":") ?? signedText(scheme, scope);
  verifyHmac(scheme, secret, { signed, scope, receivedAtMs });
  const paths = signedFields?.map((path) => `event.${path}`) ?? pathsReadBy([scheme.signed]);
  const vouchedFor = reducedTo(event, paths);
  // The same fields can be written in several ways under one signature. `signed` may hold the time of a delivery.
  return { event: vouchedFor, identity: signedFields ? signed : vouchedFor };
}

function signedText({ signed = "" }: HmacVerification, scope: Record<string, Json>): string {
  const [text] = textsOf(signed, scope);
  if (text === undefined) throw notVerified("Something that the signature covers is missing.");
  return text;
}

function fieldAt(event: Json, path: string): string {
  const value = path.split(".").reduce((inner, key) => (isJsonObject(inner) ? inner[key] : null) ?? null, event) ?? "";
  if (typeof value === "object") throw notVerified("A signed field is not a single value.");
  return String(value);
}

function eventsIn({ each }: ProviderEvents, http: { headers: Posted["headers"]; body: string }): Json[] {
  const body = parseBody(http.body, http.headers["content-type"]);
  if (each === undefined) return [body];
  const listed = evaluate(each, { event: body });
  if (!listed.ok || !Array.isArray(listed.value))
    throw unreadable("`events.each` finds no list of events in the body.");
  if (listed.value.length > maxEventsPerPost) {
    throw new Problem(413, "too_large", `Send at most ${maxEventsPerPost} events at once.`);
  }
  return listed.value;
}

function parseBody(text: string, contentType = ""): Json {
  const isForm = /^application\/x-www-form-urlencoded\b/i.test(contentType) && !/^\s*[[{]/.test(text);
  if (isForm) return Object.fromEntries(new URLSearchParams(text));
  const parsed = parseJson(text, { inexactNumbers: "as_string" });
  if (!parsed.ok) throw unreadable(`${parsed.detail}.`);
  return parsed.value;
}

const unreadable = (why: string) => new Problem(400, "unreadable_event", why);
