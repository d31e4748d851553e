export { authorisationServer } from "./authorisation-server.ts";
export { selfSigned } from "./certificates.ts";
export { type Handler, json, listen, type Seen } from "./listen.ts";
export { scriptedMcp, type Turn, textResult } from "./scripted-mcp.ts";
