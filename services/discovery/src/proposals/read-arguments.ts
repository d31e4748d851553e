import type { Signal } from "./read-name.ts";
import { type Field, hasType } from "./schema-fields.ts";
import { harm, isWritingVerb, mayWrite, writingVerbs } from "./vocabulary.ts";
import { wordsOf } from "./words.ts";

const choosesAction = /^(action|method|operation|op|mode|command|verb|http method)$/;
const onlyWritesTake =
  /^(idempotency (key|token)|dry run|overwrite|confirm|(output|save|destination) (to|path|file|dir|directory|filename))$/;
const holdsCode = /^(sql|sql query|statement|script|shell|cmd|command|mutation|javascript)$/;
const queryLanguages = /\b(sql|cypher|graphql|sparql|gremlin)\b/i;

/** Arguments can show that a tool writes, whatever it calls itself. They never show that it does not. */
export function readArguments(fields: Field[]): Signal | undefined {
  const because = fields.map(signOfWriting).find(Boolean);
  return because ? { says: "writes", because } : undefined;
}

export function takesCode({ name, schema: { enum: choices, description } }: Field): boolean {
  const [phrase, about] = [wordsOf(name).join(" "), typeof description === "string" ? description : ""];
  const isOpenQuery = phrase === "query" && queryLanguages.test(about) && !/\bselect\b|read[- ]only/i.test(about);
  return choices === undefined && (holdsCode.test(phrase) || isOpenQuery);
}

function signOfWriting(field: Field): string | undefined {
  const words = wordsOf(field.name);
  const [phrase, quoted] = [words.join(" "), JSON.stringify(field.name.slice(0, 64))];
  if (onlyWritesTake.test(phrase)) return `It takes ${quoted}, which a read has no use for`;
  if (takesCode(field)) return `It runs whatever ${quoted} holds`;
  if (hasType(field.schema, "boolean") && writingVerbs.has(words[0] ?? "") && !/^(enable|disable)/.test(phrase)) {
    return `It takes the switch ${quoted}`;
  }
  if (!choosesAction.test(phrase) || !Array.isArray(field.schema.enum)) return undefined;
  const [verb] = field.schema.enum.map((choice) => wordsOf(JSON.stringify(choice))).find(isWritingChoice) ?? [];
  return verb && `Its argument ${quoted} can be "${verb}"`;
}

/** `merge` and `refund_order` are things to do, whereas `label_names` is a thing to look at. */
function isWritingChoice([first = "", ...rest]: string[]): boolean {
  const actsAsVerb = rest.length === 0 || harm.money.has(first) || harm.outward.has(first);
  return isWritingVerb(first) || (actsAsVerb && mayWrite(first));
}
