import type { z } from "zod";
import { answer } from "./call.ts";
import { endpoints } from "./endpoint-table.ts";
import { componentRef, componentSchema, type JsonSchema, withoutProperties } from "./json-schema.ts";
import { natsCall, natsRequests, platformEvent } from "./platform-event.ts";
import { problemDetails } from "./problem.ts";
import { platformSubjects } from "./subjects.ts";
import { version } from "./version.ts";

type Exchange = { name: string; subject: string; summary: string; message: z.ZodType; reply?: z.ZodType };

const org = "{org}";

/** Everything that a platform's NATS user can use. */
export const natsExchanges: Exchange[] = [
  {
    name: "call",
    subject: platformSubjects.call(org),
    summary: endpoints.call.summary,
    message: natsCall,
    reply: answer,
  },
  {
    name: "queueCall",
    subject: platformSubjects.queuedCall(org),
    summary: "Publish a call to JetStream. Its result arrives as an event",
    message: natsCall,
  },
  {
    name: "events",
    subject: platformSubjects.events(org),
    summary: "Results of queued calls and later changes, as CloudEvents",
    message: platformEvent,
  },
  ...natsRequests.map((name) => {
    const { summary, input: message, output: reply } = endpoints[name];
    return { name, subject: platformSubjects.request(org, name), summary, message, reply };
  }),
];

/** Actions are Onceward's own: it receives calls and sends events. */
export function asyncApiDocument(): object {
  const schemas: Record<string, JsonSchema> = { Problem: componentSchema("Problem", problemDetails, "output") };
  const channels: Record<string, object> = {};
  const operations: Record<string, object> = {};
  const message = (schema: string) => ({ payload: componentRef(schema) });
  const channel = (name: string) => ({ $ref: `#/channels/${name}` });

  for (const { name, subject, summary, message: payload, reply } of natsExchanges) {
    const sends = name === "events";
    const schema = componentSchema(name, payload, sends ? "output" : "input");
    schemas[name] = sends ? schema : withoutProperties(schema, ["org"]);
    const parameters = { org: { description: "The organisation's name" } };
    channels[name] = { address: subject, parameters, messages: { [name]: message(name) } };
    const replyName = `${name}Reply`;
    if (reply) {
      schemas[replyName] = componentSchema(replyName, reply, "output");
      channels[replyName] = { address: null, messages: { done: message(replyName), problem: message("Problem") } };
    }
    operations[name] = {
      action: sends ? "send" : "receive",
      summary,
      channel: channel(name),
      ...(reply && { reply: { channel: channel(replyName) } }),
    };
  }
  return {
    asyncapi: "3.0.0",
    info: { title: "Onceward over NATS", version },
    defaultContentType: "application/json",
    channels,
    operations,
    components: { schemas },
  };
}
