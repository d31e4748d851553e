import { type Api, createApi } from "@onceward/client";
import { readSettings } from "@onceward/runtime/settings";
import { z } from "zod";

export const settingsHelp = `
Environment:
  ONCEWARD_URL  where Onceward is, as \`onceward up\` prints it
  ONCEWARD_KEY  your key; the operator's is in operator.key in the data folder
  ONCEWARD_ORG  the default for --org`;

export function apiFromEnvironment(): Api {
  const { ONCEWARD_URL: url, ONCEWARD_KEY: key } = readSettings(process.env, {
    ONCEWARD_URL: z.url({ protocol: /^https?$/, error: "Expected an address such as http://127.0.0.1:8080" }),
    ONCEWARD_KEY: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, "Expected a key, with no spaces or line breaks in it"),
  });
  return createApi({ url, key });
}
