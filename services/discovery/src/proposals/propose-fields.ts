import type { JsonObject } from "@onceward/contracts";
import { fieldsOf, hasType } from "./schema-fields.ts";
import { wordSet, wordsOf } from "./words.ts";

const maxFields = 24;

const withheld = wordSet(`
  secret password passcode pin token key apikey credential credentials signature hash salt cookie session auth
  pan cvv cvc iban ssn passport tax routing birth birthday dob email phone mobile address street postcode zip ip
  internal debug raw metadata risk fraud url uri uris link links`);
const numbered = /\b(card|account|social security|national insurance|licen[cs]e) (number|no)\b/;

/** The nearest scalar fields, leaving out any that look secret, personal or internal. */
export function proposeFields(outputSchema: JsonObject | undefined): string[] {
  return fieldsOf(outputSchema ?? {}, 3)
    .filter(({ isLeaf, name, path, schema }) => {
      const words = wordsOf(path);
      const isSafe = !words.some((word) => withheld.has(word)) && !numbered.test(words.join(" "));
      return isLeaf && schema.type !== undefined && /^[\w-]+$/.test(name) && /^[\w.[\]-]+$/.test(path) && isSafe;
    })
    .slice(0, maxFields)
    .map(({ path, schema }) => (hasType(schema, "array") ? `${path}[]` : path));
}
