import { createHash, randomUUID } from "node:crypto";
import type { ServerResponse } from "node:http";
import { json, type Seen } from "./listen.ts";

/** An authorisation server whose codes and refresh tokens work once, and that can guard a resource. */
export function authorisationServer(issuer: string) {
  const codes = new Map<string, URLSearchParams>();
  const state = {
    accessTokens: new Set<string>(),
    refreshTokens: new Set<string>(),
    clientSecret: `SECRET-${randomUUID()}`,
    tokenRequests: [] as URLSearchParams[],
    expiresIn: 3600 as unknown,
    metadata: {} as object,
    /** Awaited before each answer from the token endpoint. */
    beforeToken: async () => {},
  };

  function isGranted(form: URLSearchParams): boolean {
    if (form.get("grant_type") === "client_credentials") return true;
    if (form.get("grant_type") === "refresh_token") return state.refreshTokens.delete(`${form.get("refresh_token")}`);
    const asked = codes.get(`${form.get("code")}`);
    codes.delete(`${form.get("code")}`);
    const challenge = createHash("sha256")
      .update(`${form.get("code_verifier")}`)
      .digest("base64url");
    return asked?.get("code_challenge") === challenge && asked.get("redirect_uri") === form.get("redirect_uri");
  }

  async function token({ body, headers }: Seen, response: ServerResponse) {
    const form = new URLSearchParams(body);
    state.tokenRequests.push(form);
    await state.beforeToken();
    const refuse = (error: string) => json(response, { error, error_description: "SECRET-description" }, 400);
    if (headers.authorization !== `Basic ${btoa(`client:${state.clientSecret}`)}`) return refuse("invalid_client");
    if (!isGranted(form)) return refuse("invalid_grant");
    const [access_token, refresh_token] = [`SECRET-${randomUUID()}`, `SECRET-${randomUUID()}`];
    state.accessTokens.add(access_token);
    state.refreshTokens.add(refresh_token);
    return json(response, { access_token, refresh_token, token_type: "Bearer", expires_in: state.expiresIn });
  }

  function handle(seen: Seen, response: ServerResponse) {
    const { pathname, searchParams } = new URL(seen.url, issuer);
    if (pathname.endsWith("/token")) return token(seen, response);
    if (pathname.endsWith("/register")) {
      return json(response, { ...JSON.parse(seen.body), client_id: "client", client_secret: state.clientSecret }, 201);
    }
    if (pathname.endsWith("/consent")) {
      const code = randomUUID();
      codes.set(code, searchParams);
      const answer = new URLSearchParams({ code, state: `${searchParams.get("state")}`, iss: issuer, extra: "x" });
      return response.writeHead(302, { location: `${searchParams.get("redirect_uri")}?${answer}` }).end();
    }
    return json(response, {
      issuer,
      authorization_endpoint: `${issuer}/consent`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
      authorization_response_iss_parameter_supported: true,
      ...state.metadata,
    });
  }

  const admits = ({ headers }: Seen) => state.accessTokens.has(`${headers.authorization?.replace("Bearer ", "")}`);
  return Object.assign(state, { issuer, handle, admits });
}
