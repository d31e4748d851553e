import { z } from "zod";

export type JsonSchema = z.core.JSONSchema.JSONSchema;

/** A schema as JSON Schema 2020-12, for a document that will hold it at `#/components/schemas/NAME`. */
export function componentSchema(name: string, schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _, ...generated } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override({ jsonSchema }) {
      // Answers may gain fields, so a generated client must not refuse unknown ones.
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.format === "uuid" || jsonSchema.format === "date-time") delete jsonSchema.pattern;
    },
  });
  return JSON.parse(JSON.stringify(generated), (key, value) =>
    key === "$ref" && typeof value === "string" ? value.replace(/^#/, componentRef(name).$ref) : value,
  );
}

export const componentRef = (name: string) => ({ $ref: `#/components/schemas/${name}` });

/** An object's schema without the properties that a path or subject supplies. */
export function withoutProperties(schema: JsonSchema, names: string[]): JsonSchema {
  const properties = Object.entries(schema.properties ?? {}).filter(([name]) => !names.includes(name));
  const required = schema.required?.filter((name) => !names.includes(name));
  return { ...schema, properties: Object.fromEntries(properties), required: required?.length ? required : undefined };
}
