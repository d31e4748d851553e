import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

export const checkData = process.env.ONCEWARD_CHECK_DATA;
export const checkFile = (name: string) => join(checkData, name);
export const readCheckJson = (name: string) => JSON.parse(readFileSync(checkFile(name), "utf8"));

/** An example as it ships, for another organisation and with every connection pointed at a local server. */
export function exampleConfig(name: string, org: string, urls: Record<string, string>) {
  const config = parse(readFileSync(new URL(`../../../../examples/${name}/onceward.yaml`, import.meta.url), "utf8"));
  for (const [connection, settings] of Object.entries(config.connections))
    settings.url = new URL(urls[connection]).href;
  return { ...config, org };
}

/** Makes a call, and once more with the token if the subject is asked to confirm it. */
export async function callAndConfirm(api, call) {
  const answer = await api.call(call);
  if (!answer.confirmation) return answer;
  return api.call({ ...call, context: { ...call.context, confirmation: answer.confirmation.token } });
}
