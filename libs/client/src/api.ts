import {
  type Endpoint,
  endpoints,
  type InputOf,
  type OutputOf,
  outcomeNotKnown,
  Problem,
  type PublicEndpointName,
  publicEndpoints,
  splitRoute,
} from "@onceward/contracts";
import { toProblem } from "./problem.ts";

export type ApiOptions = {
  /** Where the edge is, such as `https://onceward.example`. */
  url: string;
  /** Left out in a browser that has signed in, where a cookie stands in for it. */
  key?: string;
  headers?: Record<string, string>;
};

/** One function for each HTTP endpoint. Each throws a `Problem` unless the answer is a 2xx. */
export type Api = { [Name in PublicEndpointName]: (input: InputOf<Name>) => Promise<OutputOf<Name>> };

// The edge gives up first, so that its own explanation arrives.
const graceMs = 5000;

export function createApi({ url, key, headers }: ApiOptions): Api {
  const base = url.replace(/\/+$/, "");
  const common = { ...headers, ...(key && { authorization: `Bearer ${key}` }) };

  async function request(name: PublicEndpointName, input: object = {}): Promise<unknown> {
    const { timeoutMs = 15_000 }: Endpoint = endpoints[name];
    const { method, target, body } = toHttp(endpoints[name].route, input);
    const failed = (detail: string) => {
      const problem = new Problem(503, "unreachable", detail);
      return name === "call" ? outcomeNotKnown(problem) : problem;
    };
    const { status, text } = await fetch(base + target, {
      method,
      body,
      headers: body === undefined ? common : { ...common, "content-type": "application/json" },
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs + graceMs),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch((error: Error & { cause?: { code?: string } }) => {
        throw failed(`No answer from Onceward at ${base} (${error.cause?.code ?? error.message}).`);
      });
    const value = parseOrUndefined(text);
    if (status < 300 && value !== undefined) return value;
    throw toProblem(value) ?? failed(`${base} answered HTTP ${status}, but not as Onceward does.`);
  }

  return Object.fromEntries(publicEndpoints.map(({ name }) => [name, (input?: object) => request(name, input)])) as Api;
}

function toHttp(route: string, input: object): { method: string; target: string; body?: string } {
  const { method, path, hasBody } = splitRoute(route);
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const filled = path.replace(/:(\w+)/g, (_, parameter: string) => {
    const value = String(rest.get(parameter) ?? "");
    // URLs resolve dot segments even when they are encoded, which would lead to another endpoint.
    if (/^\.{0,2}$/.test(value)) throw Problem.invalid([{ path: [parameter], message: "Expected a name" }]);
    rest.delete(parameter);
    return encodeURIComponent(value);
  });
  if (hasBody) return { method, target: filled, body: JSON.stringify(Object.fromEntries(rest)) };
  const query = new URLSearchParams();
  for (const [name, value] of rest) for (const item of [value].flat()) query.append(name, String(item));
  return { method, target: rest.size > 0 ? `${filled}?${query}` : filled };
}

function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
