import type { Issue, RequestTemplate } from "@onceward/contracts";
import { checkHeaderName } from "./headers.ts";
import { requestParts } from "./http-request.ts";
import { checkPath, placeholdersOf } from "./path.ts";

/**
 * What would keep a hand-written request from ever being built, so that `apply` can refuse it. `boundPaths` are the
 * keys of `bind` and the idempotency key's argument. Paths in the issues start below `request`.
 */
export function checkRequest(request: RequestTemplate, boundPaths: string[] = []): Issue[] {
  const issues: Issue[] = [];
  const report = (path: string[], message: string | false | undefined) => message && issues.push({ path, message });
  const namesIn = (part: "params" | "headers") => [
    ...Object.keys(request[part] ?? {}),
    ...boundPaths.filter((path) => path.startsWith(`${part}.`)).map((path) => path.slice(part.length + 1)),
  ];
  const has = (part: "json" | "form") =>
    request[part] !== undefined || boundPaths.some((path) => path.startsWith(`${part}.`));
  const [placeholders, params] = [placeholdersOf(request.path), namesIn("params")];

  report(["path"], checkPath(request.path));
  for (const name of placeholders) report(["path"], !params.includes(name) && `Give {${name}} a value in \`params\``);
  for (const name of params) report(["params", name], !placeholders.includes(name) && `The path has no {${name}}`);
  for (const name of namesIn("headers")) report(["headers", name], checkHeaderName(name));
  report(["form"], has("json") && has("form") && "A request has `json` or `form`, not both");
  report(["method"], request.method === "GET" && (has("json") || has("form")) && "A GET request has no body");
  for (const path of boundPaths) {
    const isPlaced = requestParts.some((part) => path.startsWith(`${part}.`));
    report([], !isPlaced && `Start ${path} with its part of the request: ${requestParts.join(", ")}`);
  }
  return issues;
}
