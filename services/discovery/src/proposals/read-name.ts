import { isWritingVerb, mayWrite, nounLikeVerbs, readingNouns, readingVerbs, unspaced } from "./vocabulary.ts";
import { wordsOf } from "./words.ts";

/** What one part of a definition says that the tool does. One that only `leans` needs another to agree. */
export type Signal = { says: "reads" | "leans_to_read" | "writes"; because: string };

const conjunctions = new Set(["and", "or", "then", "n"]);
const writingPhrases =
  /\b(check (in|out|off)|suggest (edit|change)s?|extract (archive|zip|tar))\b|^(return|provide) \w+/;

export function readName(name: string): Signal | undefined {
  const words = wordsOf(name);
  const writes = (word: string): Signal => ({ says: "writes", because: `Its name says "${word}"` });
  const unspacedWrite = unspaced.writing.exec(name)?.[0];
  if (unspacedWrite) return writes(unspacedWrite);

  const phrase = writingPhrases.exec(words.join(" "))?.[0];
  if (phrase && !/^(get|list|search|find|fetch)$/.test(words[0] ?? "")) return writes(phrase);

  const joined = words.find((word, at) => conjunctions.has(words[at - 1] ?? "") && mayWrite(word));
  if (joined) return writes(joined);

  const readAt = words.findIndex((word) => readingVerbs.has(word));
  const writeAt = words.findIndex(isWritingVerb);
  const verb = words[readAt];
  if (writeAt !== -1 && (verb === undefined || writeAt < readAt)) return writes(words[writeAt] as string);
  if (verb === undefined) return withoutReadingVerb(name, words);

  // `get_update` and `refund_list` probably read; `search_replace` and `archive_list` probably do not.
  const mayBeNoun = readAt > 0 && nounLikeVerbs.has(verb) && !/s$/.test(words[readAt - 1] as string);
  const isDoubtful = writeAt !== -1 || mayBeNoun || words.slice(0, readAt).some(mayWrite);
  return { says: isDoubtful ? "leans_to_read" : "reads", because: `Its name says "${verb}"` };
}

function withoutReadingVerb(name: string, words: string[]): Signal | undefined {
  const unspacedRead = unspaced.reading.exec(name)?.[0];
  if (unspacedRead) return { says: "reads", because: `Its name says "${unspacedRead}"` };
  const last = words.at(-1) ?? "";
  if (readingNouns.has(last)) return { says: "leans_to_read", because: `Its name ends in "${last}"` };
  const verb = [words[0], last].find(mayWrite);
  return verb ? { says: "writes", because: `Its name says "${verb}"` } : undefined;
}
