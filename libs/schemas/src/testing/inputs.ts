import { buildInput } from "../index.ts";

export const text = { type: "string" };

export const object = (properties, required?: string[]) => ({
  type: "object",
  properties,
  ...(required && { required }),
});

export function inputOf(schema, options = {}) {
  const built = buildInput({ schema, ...options });
  if (!built.ok) throw new Error(JSON.stringify(built.issues));
  return built.input;
}
