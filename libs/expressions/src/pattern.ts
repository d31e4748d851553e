import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";

/** A regular expression whose matching takes at most `size` steps for each character of the text. */
export type Pattern = { size: number; test(text: string): boolean };

const maxCharacters = 1024;
const maxSize = 4096;

const patterns = new LRUCache<string, Pattern | false>({ max: 1000, memoMethod: compile });

/** Undefined where the pattern is malformed or too large, or needs backtracking (lookaround, back-references). */
export function compilePattern(source: string): Pattern | undefined {
  return (source.length <= maxCharacters && patterns.memo(source)) || undefined;
}

function compile(source: string): Pattern | false {
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
    const size = compiled.programSize();
    return size <= maxSize && { size, test: (text) => compiled.test(text) };
  } catch {
    return false;
  }
}
