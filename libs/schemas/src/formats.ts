import { z } from "zod";

type Format = { advice: string; test(text: string): boolean };

// No value of these formats is longer, and their patterns are not all linear.
const maxLength = 2048;

const by = (schema: z.ZodType, advice: string): Format => ({
  advice,
  test: (text) => text.length <= maxLength && schema.safeParse(text).success,
});

const currencies = Intl.supportedValuesOf("currency");
const uri = by(z.url(), "an absolute URL, such as https://example.com/a");
const time = z.string().refine((text) => z.iso.datetime({ offset: true }).safeParse(`2000-01-01T${text}`).success);

/** The formats that are checked. Any other is only a hint to the model, as JSON Schema says. */
export const formats = new Map<string, Format>([
  ["date", by(z.iso.date(), "a real date as YYYY-MM-DD, such as 2030-01-31")],
  [
    "date-time",
    by(z.iso.datetime({ offset: true }), "a real date and time with its zone, such as 2030-01-31T09:30:00Z"),
  ],
  ["time", by(time, "a time with its zone, such as 09:30:00Z")],
  ["duration", by(z.iso.duration(), "an ISO 8601 duration, such as P3D or PT90M")],
  ["email", by(z.email({ pattern: z.regexes.html5Email }), "an email address, such as name@example.com")],
  ["hostname", by(z.hostname(), "a host name, such as example.com")],
  ["ipv4", by(z.ipv4(), "an IPv4 address")],
  ["ipv6", by(z.ipv6(), "an IPv6 address")],
  ["uuid", by(z.guid(), "a UUID: 32 hexadecimal digits, grouped 8-4-4-4-12")],
  ["uri", uri],
  ["url", uri],
  ["e164", by(z.e164(), "a phone number with + and its country code and no spaces, such as +442079460000")],
  ["currency", by(z.enum(currencies), "an ISO 4217 currency code in capitals, such as EUR or USD")],
]);
