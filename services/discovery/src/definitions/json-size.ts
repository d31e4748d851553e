/**
 * Whether a value stays within `maxDepth` levels and roughly `maxBytes` of JSON. It gives up as soon as either is
 * passed, so it is safe on what YAML aliases can build: cycles, and a small text that stands for a huge tree.
 */
export function fitsWithin(root: unknown, { maxBytes, maxDepth }: { maxBytes: number; maxDepth: number }): boolean {
  let bytes = 0;
  function fits(value: unknown, depth: number): boolean {
    bytes += 4 + (typeof value === "string" ? value.length : 0);
    if (bytes > maxBytes) return false;
    if (typeof value !== "object" || value === null) return true;
    if (depth >= maxDepth) return false;
    if (Array.isArray(value)) return value.every((item) => fits(item, depth + 1));
    return Object.entries(value).every(([key, inner]) => fits(key, depth) && fits(inner, depth + 1));
  }
  return fits(root, 0);
}
