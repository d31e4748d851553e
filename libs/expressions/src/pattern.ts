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

const token = /\\[pPxu]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|\{(\d+)(?:,(\d*))?\}|./gs;

/** About how much work it is to compile a pattern, found without doing so. Undefined where that is too much. */
export function estimatePatternSize(source: string): number | undefined {
  // Folding the case of a range visits every character in it.
  const foldsWideRange = /\(\?\w*i/.test(source) && /\\[pPxu]|-\\?[^ -~]/.test(source);
  if (source.length > maxCharacters || foldsWideRange) return undefined;
  const groupStarts: number[] = [];
  let [size, lastStart] = [0, 0];
  for (const [written, least, most] of source.matchAll(token)) {
    if (least !== undefined) size += (size - lastStart) * Math.max(0, Number(most || least) - 1);
    else if (written === "(") groupStarts.push(size);
    else if (written === ")") lastStart = groupStarts.pop() ?? 0;
    else [lastStart, size] = [size, size + 1];
  }
  size += 50 * (source.match(/\\[pP]/g)?.length ?? 0);
  return size <= maxSize ? size : undefined;
}

function compile(source: string): Pattern | false {
  if (estimatePatternSize(source) === undefined) return false;
  try {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(source));
    const size = compiled.programSize();
    return size <= maxSize && { size, test: (text) => compiled.test(text) };
  } catch {
    return false;
  }
}
