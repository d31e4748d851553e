# The scenarios that Onceward is expected to fail. One that starts to pass fails the run until it is removed.
client:
  # Nobody is there to answer a server's questions, so elicitation is not offered.
  - elicitation-sep1034-client-defaults
  # Answering input_required means sending the call again, which a write must never be.
  - sep-2322-client-request-state
  # Only an administrator widens a scope, by setting auth.scope and consenting again.
  - auth/scope-step-up
  # Metadata cannot move a connection to another authorisation server: an administrator sets auth.issuer.
  - auth/authorization-server-migration
  # Endpoints are not guessed for a server without metadata: set auth.tokenUrl and auth.authorizationUrl.
  - auth/2025-03-26-oauth-endpoint-fallback
  # DPoP is not supported. Its nonce challenge would also have a write sent twice.
  - auth/dpop
  - auth/dpop-nonce
  # Token exchange and workload identity are extensions that are not supported.
  - auth/enterprise-managed-authorization
  - auth/wif-jwt-bearer
