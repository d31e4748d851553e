import type { Issue } from "@onceward/contracts";
import { type Document, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";
import { CommandError } from "../exit.ts";
import { readText } from "./read-text.ts";

/** A YAML or JSON file that can say where each of its values was written. */
export type Source = { file: string; data: unknown; describe(issues: Issue[], prefix?: string): string[] };

type Fault = { offset: number; message: string };

// Far above what a file of 5,000 tools needs, and far below what nested aliases can unfold into.
const maxAliasCount = 50_000;

export async function readSource(file: string): Promise<Source> {
  const text = await readText(file).catch(({ code }: NodeJS.ErrnoException) => {
    throw new CommandError(`${file}: ${code === "ENOENT" ? "there is no such file" : `cannot be read (${code})`}`);
  });
  return parseSource(file, text.replace(/\r(?!\n)/g, "\n"));
}

export function parseSource(file: string, text: string): Source {
  const lineCounter = new LineCounter();
  // Pretty errors quote the file, which may hold a secret.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const lines = (faults: Fault[]) =>
    faults
      .toSorted((one, other) => one.offset - other.offset)
      .map(({ offset, message }) => {
        const { line, col } = lineCounter.linePos(offset);
        return `${file}:${line}:${col}: ${message}`;
      });

  const faults = faultsOf(document, text);
  if (faults.length > 0) throw new CommandError(lines(faults.slice(0, 20)).join("\n"));
  return {
    file,
    data: toData(document, file),
    describe: (issues, prefix = "") =>
      lines(
        issues.map(({ path, message }) => ({
          offset: locate(document, path),
          message: `${prefix}${path.length > 0 ? `${path.join(".")}: ` : ""}${message}`,
        })),
      ),
  };
}

function toData(document: Document, file: string): unknown {
  try {
    return document.toJS({ maxAliasCount });
  } catch (error) {
    throw new CommandError(`${file}: ${(error as Error).message}`);
  }
}

const advice: Record<string, string> = {
  MULTIPLE_DOCS: "A file holds one organisation, so it cannot have several documents",
  DUPLICATE_KEY: "This key is written twice",
};

/** What pasting leaves behind. The parser stumbles over these only later, and in its own terms. */
const slips: [RegExp, string][] = [
  [/^```/m, "Remove the Markdown fences"],
  [/^ *\t[\t ]*[a-z-]/m, "Indent with spaces, not tabs"],
  [/(^ *|:)\u00A0/m, "This is a no-break space. Type an ordinary one"],
  [/^[\t ]*\/\//m, "Comments start with #"],
];

function faultsOf(document: Document, text: string): Fault[] {
  const undecoded = text.search(/[\0\uFFFD]/);
  if (undecoded !== -1) return [{ offset: undecoded, message: "This is not UTF-8 text. Save the file as UTF-8" }];
  const faults = document.errors.map(({ pos: [offset], code, message }) => ({
    offset,
    message: advice[code] ?? message,
  }));
  if (faults.length === 0) return misreadings(document);
  const slipped = slips.map(([pattern, message]) => ({ offset: text.search(pattern), message }));
  const causes = slipped.filter(({ offset }) => offset !== -1);
  return causes.length > 0 ? causes : faults;
}

/** What YAML accepts, but reads as something that its author cannot have meant. */
function misreadings(document: Document): Fault[] {
  const faults: Fault[] = [];
  const anchors = new Map<string, Node>();
  visit(document, {
    Node(_key, node, ancestors) {
      const report = (message: string) => void faults.push({ offset: node.range?.[0] ?? 0, message });
      if (isAlias(node)) {
        const anchored = anchors.get(node.source);
        if (!anchored) report(`No anchor &${node.source} comes before this`);
        else if (ancestors.includes(anchored)) report(`*${node.source} is inside its own anchor`);
        return;
      }
      if (node.anchor) anchors.set(node.anchor, node);
      // Dropping the `!` from `deny: ! has(args.note)` would turn the rule round.
      if (node.tag?.startsWith("!")) report("YAML takes a leading ! for a tag. Put the expression in quotes");
      if (isScalar(node) && typeof node.value === "number" && Math.abs(node.value) > Number.MAX_SAFE_INTEGER) {
        report("This number would be rounded");
      }
    },
  });
  return faults;
}

/** The offset of the last key or item on the path that the file has, through aliases and merge keys. */
function locate(document: Document, path: Issue["path"]): number {
  const resolve = (node: unknown) => (isAlias(node) ? node.resolve(document) : node);
  function entry(parent: unknown, key: string | number): { at: unknown; value: unknown } | undefined {
    const node = resolve(parent);
    if (isSeq(node))
      return node.items[Number(key)] ? { at: node.items[Number(key)], value: node.items[Number(key)] } : undefined;
    if (!isMap(node)) return undefined;
    const pairAt = (name: string) => node.items.find((pair) => isScalar(pair.key) && pair.key.source === name);
    const own = pairAt(String(key));
    if (own) return { at: own.key, value: own.value };
    const merged = resolve(pairAt("<<")?.value);
    return (isSeq(merged) ? merged.items : [merged]).map((each) => entry(each, key)).find(Boolean);
  }
  let place: { at: unknown; value: unknown } = { at: document.contents, value: document.contents };
  for (const key of path) {
    const next = entry(place.value, key);
    if (!next) break;
    place = next;
  }
  return (place.at as Node | null)?.range?.[0] ?? 0;
}
