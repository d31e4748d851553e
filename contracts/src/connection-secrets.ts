import { z } from "zod";
import { type Connection, connection } from "./connection.ts";
import { type Secret, secret } from "./credential.ts";

export type FoundSecret = { path: string[]; value: Secret };

/** Follows the schema, so that a new kind of credential is sealed without anyone remembering to list it. */
export function secretsOf(config: Connection): FoundSecret[] {
  return findSecrets(connection, config, []);
}

/** A copy of the connection with each of these secrets in its place. */
export function withSecrets(config: Connection, secrets: FoundSecret[]): Connection {
  const copy = structuredClone(config);
  for (const { path, value } of secrets) {
    const holder = path.slice(0, -1).reduce((parent: object, key) => Reflect.get(parent, key), copy);
    Reflect.set(holder, path.at(-1) as string, value);
  }
  return copy;
}

function findSecrets(schema: z.core.$ZodType, value: unknown, path: string[]): FoundSecret[] {
  if (value === undefined || value === null) return [];
  // Describing a schema copies it, but the copy shares its definition.
  if (schema._zod.def === secret._zod.def) return [{ path, value: value as Secret }];
  const below = (schemaOf: (key: string) => z.core.$ZodType) =>
    Object.entries(value).flatMap(([key, child]) => findSecrets(schemaOf(key), child, [...path, key]));

  if (schema instanceof z.ZodObject) return below((key) => schema.shape[key] ?? z.unknown());
  if (schema instanceof z.ZodRecord) return below(() => schema.valueType);
  if (schema instanceof z.ZodArray) return below(() => schema.element);
  if (schema instanceof z.ZodUnion) {
    const chosen = schema.options.find((option) => z.safeParse(option, value).success);
    return chosen ? findSecrets(chosen, value, path) : [];
  }
  const { def } = schema._zod;
  return "innerType" in def ? findSecrets(def.innerType as z.core.$ZodType, value, path) : [];
}
