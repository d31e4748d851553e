import { type Definition, type Proposal, type Tier, tier as tiers } from "@onceward/contracts";
import { readArguments, takesCode } from "./read-arguments.ts";
import { readDescription } from "./read-description.ts";
import { readName, type Signal } from "./read-name.ts";
import type { Field } from "./schema-fields.ts";
import { harm, twoFacedWords } from "./vocabulary.ts";
import { singular, wordsOf } from "./words.ts";

type Verdict = Pick<Proposal, "tier" | "confidence" | "reasons">;
type Floor = [tier: Tier, because: string];

/** A tool is a read only if something says so and nothing says otherwise. */
export function proposeTier(definition: Definition, fields: Field[], flags: Proposal["flags"]): Verdict {
  const signals = signalsOf(definition, fields);
  const saying = (says: Signal["says"]) => signals.filter((signal) => signal.says === says);
  const writes = saying("writes");
  const weightOfReading = 2 * saying("reads").length + saying("leans_to_read").length;

  let verdict: Verdict;
  if (writes.length > 0) {
    const confidence = weightOfReading > 0 ? "low" : writes.length > 1 ? "high" : "medium";
    verdict = { tier: "low", confidence, reasons: writes.map(({ because }) => because) };
  } else if (weightOfReading >= 2) {
    const confidence = weightOfReading >= 4 ? "high" : "medium";
    verdict = { tier: "read", confidence, reasons: signals.map(({ because }) => because) };
  } else {
    verdict = { tier: "high", confidence: "low", reasons: ["Nothing shows that it only reads, or what it changes"] };
  }

  verdict = raise(verdict, floorFromHints(definition));
  if (flags.some(({ kind }) => kind === "hidden_characters" || verdict.tier !== "read")) {
    verdict = raise(verdict, ["high", "Its text is flagged, so it may not say what the tool does"]);
  }
  if (verdict.tier !== "read") verdict = raise(verdict, floorFromHarm(definition, fields));
  return flags.length > 0 ? { ...verdict, confidence: "low" } : verdict;
}

function raise(verdict: Verdict, floor: Floor | undefined): Verdict {
  if (!floor || tiers.options.indexOf(floor[0]) <= tiers.options.indexOf(verdict.tier)) return verdict;
  const [tier, because] = floor;
  if (verdict.tier === "read") return { tier, confidence: "low", reasons: [because] };
  return { ...verdict, tier, reasons: [...verdict.reasons, because] };
}

function signalsOf({ name, title, description, http }: Definition, fields: Field[]): Signal[] {
  const [named, described] = [readName(name), readDescription(description || title || "")];
  if (!http) return [named, described, readArguments(fields)].filter((signal) => signal !== undefined);

  const because = `Its method is ${http.method}`;
  const isSafe = http.method === "GET" || http.method === "HEAD";
  // Searches are often sent by POST, for the sake of a body.
  const isSearch = http.method === "POST" && /\/(search|query|lookup)$/.test(http.path) && described?.says === "reads";
  const method: Signal = { says: isSafe ? "reads" : isSearch ? "leans_to_read" : "writes", because };
  // Some APIs do write on GET, but in `GET /refunds` or `GET /order` the word is a noun.
  const isNoun = isSafe && named?.says === "writes" && wordsOf(name).some((word) => twoFacedWords.has(word));
  const byName = isNoun && described?.says === "reads" ? undefined : named;
  return [method, byName, described, readArguments(fields)].filter((signal) => signal !== undefined);
}

/** A server that calls its tool harmless is not believed. One that calls it harmful is. */
function floorFromHints({ annotations = {} }: Definition): Floor | undefined {
  if (annotations.destructiveHint === true) return ["high", "Its server marks it as destructive"];
  return annotations.readOnlyHint === false ? ["low", "Its server says that it is not read-only"] : undefined;
}

function floorFromHarm({ name, description = "", http }: Definition, fields: Field[]): Floor | undefined {
  const named = wordsOf(name).map(singular);
  const words = [...named, ...wordsOf(description.slice(0, 200)).slice(0, 3).map(singular)];
  const argumentWords = fields.flatMap((field) => wordsOf(field.name));
  const has = (kind: Set<string>, among = words) => among.some((word) => kind.has(word));
  const removes = has(harm.removing) || http?.method === "DELETE";

  if (fields.some(takesCode) || has(harm.arbitraryCode, named)) return ["critical", "It can run arbitrary commands"];
  if (has(harm.irreversible)) return ["critical", "It cannot be undone"];
  if (removes && has(harm.whole, named.slice(-1))) return ["critical", "It removes a whole account or store"];
  if (has(harm.movingMoney) || (named.includes("transfer") && argumentWords.includes("amount"))) {
    return ["critical", "It sends money elsewhere"];
  }
  if (has(harm.access, named)) return ["critical", "It changes who has access"];
  if (has(harm.money) || argumentWords.includes("amount")) return ["high", "It concerns money or an order"];
  if (removes) return ["high", "It removes or ends something"];
  if (has(harm.contact, named)) return ["high", "It concerns where things are sent"];
  return has(harm.outward) ? ["high", "Its effect reaches other people or systems"] : undefined;
}
