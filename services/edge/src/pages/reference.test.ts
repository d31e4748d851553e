import { createRequire } from "node:module";
import { asyncApiDocument, openApiDocument, publicEndpoints } from "@onceward/contracts";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { referencePage } from "./reference-page.ts";

const asJson = (document: object) => JSON.parse(JSON.stringify(document));

test("the OpenAPI document is valid, and has every public endpoint", async () => {
  const document = asJson(openApiDocument());
  expect(await new Validator().validate(asJson(document))).toEqual({ valid: true });
  const described = Object.values(document.paths).flatMap((path) =>
    Object.values(path).map(({ operationId }) => operationId),
  );
  expect(described).toEqual(expect.arrayContaining(publicEndpoints.map(({ name }) => name)));
  expect(Object.keys(document.components.schemas.callInput.properties)).not.toContain("org");
});

test("the AsyncAPI document is valid", () => {
  const schema = createRequire(import.meta.url)("@asyncapi/specs/schemas/3.0.0-without-$id.json");
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
  validate(asJson(asyncApiDocument()));
  expect(validate.errors).toBeNull();
});

test("the reference page has every public endpoint, and no script or outside address", () => {
  const page = referencePage();
  for (const { name } of publicEndpoints) expect(page).toContain(`<section id="${name}">`);
  expect(page).toContain("<code>context.subject.id</code>");
  expect(page).not.toMatch(/<script|(src|href)="[^#/]/);
});
