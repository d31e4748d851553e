import { execFileSync } from "node:child_process";

/** A new self-signed certificate, which can serve as its own authority. Needs `openssl`. */
export function selfSigned(subjectAltName: string): { cert: string; key: string } {
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=test -keyout -";
  const pem = execFileSync("openssl", [...request.split(" "), "-addext", `subjectAltName=${subjectAltName}`], {
    stdio: "pipe",
  });
  const [key, cert] = pem.toString().split(/(?=-----BEGIN CERTIFICATE)/);
  return { cert, key };
}
