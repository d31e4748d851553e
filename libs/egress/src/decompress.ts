import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { ambiguous, type Outcome, type Response } from "./exchange.ts";
import { codeOf } from "./not-sent.ts";

const decoders = new Map([
  ["gzip", promisify(unzip)],
  ["x-gzip", promisify(unzip)],
  ["deflate", promisify(unzip)],
  ["br", promisify(brotliDecompress)],
]);

export const encodingOf = ({ headers }: Pick<Response, "headers">) =>
  String(headers["content-encoding"] ?? "")
    .toLowerCase()
    .replace("identity", "");

/** Onceward asks for no compression, and some proxies compress regardless. */
export async function decompress(response: Response, maxBytes: number): Promise<Outcome> {
  const decode = decoders.get(encodingOf(response));
  if (!decode) return ambiguous("unreadable");
  try {
    return { ...response, body: await decode(response.body, { maxOutputLength: maxBytes }) };
  } catch (error) {
    return ambiguous(codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? "too_large" : "unreadable");
  }
}
