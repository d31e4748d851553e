import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { limits, Problem } from "@onceward/contracts";

const compressAboveBytes = 512 * 1024;
// No JSON text starts with this byte, so it marks a compressed message without a header.
const gzipMagic = 0x1f;

export async function encode(value: unknown): Promise<Uint8Array> {
  const bytes = Buffer.from(JSON.stringify(value ?? null));
  if (bytes.length <= compressAboveBytes) return bytes;
  const packed = bytes.length <= limits.inflatedMessageBytes && (await promisify(gzip)(bytes, { level: 1 }));
  if (!packed || packed.length > limits.messageBytes) {
    throw new Problem(413, "too_large", `${bytes.length} bytes are more than one message between services can carry.`);
  }
  return packed;
}

export async function decode<Value>(data: Uint8Array): Promise<Value> {
  const bytes =
    data[0] === gzipMagic
      ? await promisify(gunzip)(data, { maxOutputLength: limits.inflatedMessageBytes })
      : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return JSON.parse(bytes.toString());
}
