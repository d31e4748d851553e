import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchDirectory } from "../harness/index.ts";

export type Certificate = { certFile: string; keyFile: string };

/** A certificate for localhost that is its own authority. */
export async function selfSigned(): Promise<Certificate> {
  const folder = scratchDirectory();
  const [certFile, keyFile] = [join(folder, "server.crt"), join(folder, "server.key")];
  await promisify(execFile)("openssl", [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(" "),
    ...[
      "-subj",
      `/CN=${randomUUID()}`,
      "-addext",
      "subjectAltName=DNS:localhost",
      "-out",
      certFile,
      "-keyout",
      keyFile,
    ],
  ]);
  return { certFile, keyFile };
}
