import {
  type DescribedEndpoint,
  describeEndpoint,
  type JsonSchema,
  natsExchanges,
  publicEndpoints,
  whoMayCall,
} from "@onceward/contracts";

export const referenceStyle = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 64rem; margin: 2rem auto; padding: 0 1rem }
code { font: 0.92em ui-monospace, monospace; overflow-wrap: anywhere }
section { border-top: 1px solid #8885; padding: 0.6rem 0 }
h2 { margin-top: 2.5rem; text-transform: capitalize }
h3, section p { margin: 0.2rem 0; font-size: 1rem }
summary { cursor: pointer }
table { border-collapse: collapse; width: 100%; margin: 0.4rem 0; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: 0.2rem 0.6rem; border-bottom: 1px solid #8883 }`;

const maxDepth = 4;

const html = (text: string) =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`).replace(/`([^`]+)`/g, "<code>$1</code>");

const asSchema = (value: unknown): JsonSchema =>
  typeof value === "object" && value !== null ? (value as JsonSchema) : {};
const variantsOf = (schema: JsonSchema) => (schema.oneOf ?? schema.anyOf ?? []).map(asSchema);

function typeOf(schema: JsonSchema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") return `list of ${typeOf(asSchema(schema.items))}`;
  const variants = new Set(variantsOf(schema).map(typeOf));
  return variants.size > 0 ? [...variants].join(" | ") : String(schema.format ?? schema.type ?? "any");
}

function rowsOf(schema: JsonSchema, path: string, depth: number): string[] {
  if (depth === maxDepth) return [];
  if (schema.type === "array") return rowsOf(asSchema(schema.items), `${path}[]`, depth);
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, value]) => {
    const field = asSchema(value);
    const fieldPath = path ? `${path}.${name}` : name;
    const optional = schema.required?.includes(name) ? "" : "?";
    const notes = [field.description, field.default !== undefined && `Default \`${JSON.stringify(field.default)}\``];
    const cells = [`\`${fieldPath}${optional}\``, typeOf(field), notes.filter(Boolean).join(". ")];
    return [
      `<tr>${cells.map((cell) => `<td>${html(cell)}</td>`).join("")}</tr>`,
      ...rowsOf(field, fieldPath, depth + 1),
    ];
  });
  const entries = rowsOf(asSchema(schema.additionalProperties), `${path}.*`, depth + 1);
  return [...new Set([...own, ...entries, ...variantsOf(schema).flatMap((variant) => rowsOf(variant, path, depth))])];
}

function fields(title: string, schema: JsonSchema): string {
  const rows = rowsOf(schema, "", 0).join("");
  const table = `<table><tr><th>Field</th><th>Type</th><th>Notes</th></tr>${rows}</table>`;
  return rows && `<details><summary>${title}</summary>${table}</details>`;
}

const section = ({ name, method, path, summary, roles, hasBody, input, output }: DescribedEndpoint) => `
<section id="${name}"><h3><code>${method} ${html(path)}</code></h3>
<p>${html(summary)}. ${whoMayCall(roles)} In the typed API: <code>${name}</code>.</p>
${fields(hasBody ? "Body" : "Query", input)}${fields("Answer", output)}</section>`;

/** The whole API on one page, with no script and nothing loaded from elsewhere. */
export function referencePage(): string {
  const described = publicEndpoints.map(describeEndpoint);
  const services = [...new Set(described.map(({ service }) => service))];
  const chapter = (name: string) =>
    `<h2 id="${name}">${name}</h2>${described
      .filter(({ service }) => service === name)
      .map(section)
      .join("")}`;
  const subjects = natsExchanges.map(
    ({ subject, summary }) => `<section><h3><code>${subject}</code></h3><p>${html(summary)}.</p></section>`,
  );
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Onceward API</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>${referenceStyle}</style>
<main><h1>Onceward API</h1>
<p>Send <code>Authorization: Bearer KEY</code>, and bodies as JSON. Errors are RFC 9457 problems. A field marked
<code>?</code> is optional. The full schemas are in <a href="/openapi.json">OpenAPI</a> and
<a href="/asyncapi.json">AsyncAPI</a>.</p>
<nav>${[...services, "NATS"].map((name) => `<a href="#${name}">${name}</a>`).join(" · ")}</nav>
${services.map(chapter).join("")}<h2 id="NATS">NATS</h2>${subjects.join("")}</main></html>`;
}
