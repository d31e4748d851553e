import { isJsonObject, type Json, limits } from "@onceward/contracts";

function child(path: string, key: string): string | undefined {
  if (key !== "*" && /^[^.[\]]+$/.test(key)) return path ? `${path}.${key}` : key;
  return /^[^"]+$/.test(key) ? `${path}["${key}"]` : undefined;
}

/** The path of each scalar in a sample, as `output.fields` writes it, with the first value found there. */
export function sampleFields(sample: Json): Map<string, Json> {
  const found = new Map<string, Json>();

  function visit(value: Json, path: string | undefined, depth: number): void {
    if (path === undefined || depth > limits.jsonDepth) return;
    if (Array.isArray(value)) for (const item of value) visit(item, `${path}[]`, depth + 1);
    else if (isJsonObject(value))
      for (const [key, item] of Object.entries(value)) visit(item, child(path, key), depth + 1);
    else if (path && (found.get(path) ?? null) === null) found.set(path, value);
  }

  visit(sample, "", 0);
  return found;
}

export function readSample(text: string): { sample?: Json; error?: string } {
  if (!text.trim()) return {};
  try {
    return { sample: JSON.parse(text) };
  } catch (error) {
    return { error: `This is not JSON: ${(error as Error).message}` };
  }
}
