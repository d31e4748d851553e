type SizeLimits = { maxBytes: number; maxDepth: number };

/**
 * Roughly how many bytes a value takes as JSON, or undefined as soon as it passes a limit. That makes it safe on what
 * YAML aliases can build: cycles, and a small text that stands for a huge tree.
 */
export function sizeWithin(root: unknown, { maxBytes, maxDepth }: SizeLimits): number | undefined {
  let bytes = 0;
  function fits(value: unknown, depth: number): boolean {
    bytes += 4 + (typeof value === "string" ? value.length : 0);
    if (bytes > maxBytes) return false;
    if (typeof value !== "object" || value === null) return true;
    if (depth >= maxDepth) return false;
    if (Array.isArray(value)) return value.every((item) => fits(item, depth + 1));
    return Object.entries(value).every(([key, inner]) => fits(key, depth) && fits(inner, depth + 1));
  }
  return fits(root, 0) ? bytes : undefined;
}
