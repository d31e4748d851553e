import { z } from "zod";

// An organisation's name is a token in NATS subjects, so it may hold no dot or wildcard.
export const orgName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_-]{0,62}$/, "Use up to 63 lower-case letters, digits, _ or -");

export const connectionName = z.string().regex(/^[a-zA-Z0-9][\w-]{0,62}$/, "Use up to 63 letters, digits, _ or -");

/** The names that every model API accepts. One name outside it makes a provider reject the whole request. */
export const portableName = /^[a-zA-Z][a-zA-Z0-9_]{0,63}$/;
export const toolName = z.string().regex(portableName, "Start with a letter; use up to 64 letters, digits or _");

/** A name that expressions can refer to: a lookup, a step, a reason. */
export const identifier = z.string().regex(/^[a-zA-Z]\w{0,63}$/, "Start with a letter; use letters, digits or _");

/** Text that Postgres stores unchanged: it rejects NUL, and would replace a lone surrogate. */
export const text = (maxLength: number) =>
  z
    .string()
    .min(1)
    .max(maxLength)
    .regex(/^[^\0\p{Surrogate}]*$/u, "Must not contain NUL or a lone surrogate");

export const id = z.uuid();
export const timestamp = z.iso.datetime({ offset: true });
