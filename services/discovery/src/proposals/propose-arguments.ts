import type { Definition, Proposal } from "@onceward/contracts";
import { type Field, hasType } from "./schema-fields.ts";
import { singular, wordsOf } from "./words.ts";

const namesSubject =
  /^(end )?(customer|user|member|shopper|subscriber|patient|cardholder|account holder|buyer|guest|passenger) (id|uuid|ref|reference|number)$/;
const namesOperation =
  /^((client|merchant|external|partner) (reference|ref|reference id)|reference|(external|request) id)$/;
const namesIdempotencyKey = /^(idempotency|idempotence|dedupe|deduplication) (key|token|id)$|^client token$/;
const namesFreeText =
  /\b(notes?|reason|description|comments?|message|memo|text|body|title|summary|contents?|details|subject|explanation|remarks?|justification|feedback|instructions|prompt|narrative)$/;
const namesAnId = /^(?:(.*) )?(id|uuid|sid|number|reference|key)$/;

const phraseOf = ({ name }: Field) => wordsOf(name).join(" ");

/** The arguments proper: those at the top, and those of an HTTP operation's body. */
export function argumentsOf({ http }: Definition, fields: Field[]): Field[] {
  const body = http?.body?.argument;
  return fields.filter(({ path, name }) => (path === name ? name !== body : path === `${body}.${name}`));
}

export function proposeBinds(args: Field[], isWrite: boolean): Proposal["bind"] {
  const binds = args
    .filter((field) => namesSubject.test(phraseOf(field)))
    .map((field) => [field.path, subjectAs(field)]);
  // A reference that is required more likely names what is being acted on.
  const reference = args.find((field) => isWrite && !field.required && namesOperation.test(phraseOf(field)));
  if (reference && hasType(reference.schema, "string")) binds.push([reference.path, "operation.id"]);
  return Object.fromEntries(binds);
}

const subjectAs = ({ schema }: Field) =>
  hasType(schema, "integer") || hasType(schema, "number") ? "int(subject.id)" : "subject.id";

export function proposeIdempotencyKey({ http }: Definition, args: Field[]): Proposal["idempotencyKey"] {
  if (http?.idempotencyHeader) return { header: http.idempotencyHeader };
  const field = args.find((field) => namesIdempotencyKey.test(phraseOf(field)));
  return field && { argument: field.path };
}

/** The argument as an expression reads it. */
export const expressionFor = ({ path, name }: Field) =>
  ["args", ...(path === name ? [name] : [path.slice(0, -name.length - 1), name])].reduce((parent, key) =>
    /^[a-zA-Z_]\w*$/.test(key) ? `${parent}.${key}` : `${parent}[${JSON.stringify(key)}]`,
  );

/** A model words free text anew on each retry, so it would make every retry a new action. */
export function proposeIdentity(open: Field[]): string[] {
  return open
    .filter((field) => !isFreeText(field) && (field.required || field.path === field.name))
    .map((field) => (expressionFor(field) === `args.${field.name}` ? field.name : expressionFor(field)));
}

function isFreeText(field: Field): boolean {
  const { enum: choices, format, pattern } = field.schema;
  const isConstrained = choices !== undefined || format !== undefined || pattern !== undefined;
  const isText = hasType(field.schema, "string") || field.schema.type === undefined;
  return isText && !isConstrained && namesFreeText.test(phraseOf(field));
}

/** The required id that the tool's name speaks of, else the innermost one of its path, else its first. */
export function proposeResource({ http }: Definition, open: Field[], toolNouns: string[]): string | undefined {
  const ids = open
    .filter(({ required, isLeaf }) => required && isLeaf)
    .flatMap((field) => {
      const [match, thing] = namesAnId.exec(phraseOf(field)) ?? [];
      const nouns = thing?.split(" ").map(singular) ?? [toolNouns.at(-1) ?? "item"];
      return match ? [{ field, nouns, position: http?.path.indexOf(`{${field.name}}`) ?? -1 }] : [];
    })
    .sort((one, other) => other.position - one.position);
  const chosen = ids.find(({ nouns }) => nouns.some((noun) => toolNouns.includes(noun))) ?? ids[0];
  if (!chosen) return undefined;
  const value = expressionFor(chosen.field);
  return `${JSON.stringify(`${chosen.nouns.join("_")}:`)} + ${hasType(chosen.field.schema, "string") ? value : `string(${value})`}`;
}
