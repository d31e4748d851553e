import { readFileSync } from "node:fs";
import { join } from "node:path";
import { vetMcpTools } from "../definitions/vet-definitions.ts";
import { importOpenApi } from "../openapi/import-openapi.ts";
import { proposeMappings } from "../proposals/propose-mappings.ts";

export const checkData = process.env.ONCEWARD_CHECK_DATA;
export const readCheckFile = (name: string) => readFileSync(join(checkData as string, name), "utf8");

// Model-labelled from each tool's name and description: LiveMCPBench's definitions carry no hints.
const writing =
  /^(write|make_|new_|create|edit_|force_|give_|interact_|kill_|move_|set_|start_|excel_(copy|create|write)|git_(add|checkout|commit|create|init|reset)|update|add_|delete_|download_|clear_|convert_svg|copy_|insert_|save_|end_|approve_|mark_|request_planning)|-renewal$|^(playwright|puppeteer)_(?!get|console|assert)/;
// Whether these leave anything behind, such as a hosted image or a stored note, cannot be told from the definition.
const unclear = /^(generate_|research-|think$|load|convert_markdown|chroma_cqt|mfcc|playwright_assert)/;

const withoutHints = ({ annotations: _hints, ...tool }) => tool;
const proposeFor = async (tools) => proposeMappings((await vetMcpTools(tools.map(withoutHints))).definitions);

async function operationsOf(file: string, postsThatRead: RegExp) {
  const { definitions } = await importOpenApi(readCheckFile(file));
  return (await proposeMappings(definitions)).map((tool) => {
    const { method, path } = tool.definition.http;
    return { ...tool, writes: method !== "GET" && !postsThatRead.test(path) };
  });
}

/** Each public set of tools, with hints removed, as `{ definition, proposal, writes }`. */
export const labelledTools = {
  async "github-tools.json"() {
    const { tools } = JSON.parse(readCheckFile("github-tools.json"));
    const readOnly = new Set(tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name));
    return (await proposeFor(tools)).map((tool) => ({ ...tool, writes: !readOnly.has(tool.definition.name) }));
  },
  async "mcp-servers.json"() {
    const servers = Object.values(JSON.parse(readCheckFile("mcp-servers.json")));
    return (await Promise.all(servers.map(proposeFor)))
      .flat()
      .filter(({ definition }) => !unclear.test(definition.name))
      .map((tool) => ({ ...tool, writes: writing.test(tool.definition.name) }));
  },
  "adyen-checkout-v71.json": () =>
    operationsOf(
      "adyen-checkout-v71.json",
      /^\/(cardDetails|paymentMethods(\/balance)?|donationCampaigns|validateShopperId)$/,
    ),
  "twilio-api-v2010.json": () => operationsOf("twilio-api-v2010.json", /^$/),
};
