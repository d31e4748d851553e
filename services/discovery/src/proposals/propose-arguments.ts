import type { Definition, Proposal } from "@onceward/contracts";
import { portablePropertyNames } from "@onceward/schemas";
import { type Field, fieldsOf, hasType } from "./schema-fields.ts";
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

/** `alias` is its path under the names that the model and expressions see, such as `body.order_id`. */
export type Argument = Field & { alias: string };

/** The arguments proper: those at the top, and those of an HTTP operation's body. */
export function argumentsOf({ inputSchema, http }: Definition): Argument[] {
  const body = http?.body?.argument;
  const fields = fieldsOf(inputSchema, body ? 2 : 1);
  const below = (prefix: string) => {
    const siblings = fields.filter(({ path, name }) => path === `${prefix}${name}`);
    const aliases = portablePropertyNames(siblings.map(({ name }) => name));
    return siblings.map((field) => ({ ...field, alias: `${prefix}${aliases.get(field.name)}` }));
  };
  return body ? [...below("").filter(({ name }) => name !== body), ...below(`${body}.`)] : below("");
}

export function proposeBinds(args: Field[], isWrite: boolean): Proposal["bind"] {
  const binds = args
    .filter((field) => namesSubject.test(phraseOf(field)))
    .map((field) => [field.path, subjectAs(field)]);
  // Where a required reference is the only id, it names what is being acted on.
  const hasOtherId = (field: Field) =>
    args.some((other) => other !== field && other.required && namesAnId.test(phraseOf(other)));
  const reference = args.find(
    (field) => isWrite && namesOperation.test(phraseOf(field)) && (!field.required || hasOtherId(field)),
  );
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

/** A model words free text anew on each retry, so it would make every retry a new action. */
export function proposeIdentity(open: Argument[]): string[] {
  return open
    .filter((field) => !isFreeText(field) && (field.required || field.path === field.name))
    .map(({ alias }) => (alias.includes(".") ? `args.${alias}` : alias));
}

function isFreeText(field: Field): boolean {
  const { enum: choices, format, pattern } = field.schema;
  const isConstrained = choices !== undefined || format !== undefined || pattern !== undefined;
  const isText = hasType(field.schema, "string") || field.schema.type === undefined;
  return isText && !isConstrained && namesFreeText.test(phraseOf(field));
}

/** The required id that the tool's name speaks of, else the innermost one of its path, else its first. */
export function proposeResource({ http }: Definition, open: Argument[], toolNouns: string[]): string | undefined {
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
  const value = `args.${chosen.field.alias}`;
  const prefix = JSON.stringify(`${chosen.nouns.join("_")}:`);
  return `${prefix} + ${hasType(chosen.field.schema, "string") ? value : `string(${value})`}`;
}
