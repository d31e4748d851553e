import type { Signal } from "./read-name.ts";
import { answeringVerbs, mayWrite, readingVerbs, unspaced, writingVerbs } from "./vocabulary.ts";
import { singular, wordSet, wordsOf } from "./words.ts";

/** The words that come before the verb in "Use this tool when you need to list ...". */
const preamble = wordSet(`
  a an the this it tool function endpoint method api operation use used is can will be to for that which when you
  user users need needs want wants allows allow lets let enables helps help us please call always quickly efficiently
  automatically recursively permanently directly batch bulk perform performs`);

const negation = /\b(not|never|no|without|cannot|nothing|neither|nor)\b|n't\b/;
/** A sentence that sends the reader to another tool, or says what this one's answer is good for. */
const aboutOtherTools = /\b(use|using|used|useful|before|after|instead|see|prefer|you|how to|able to|needed)\b/;
const sideEffects =
  /\bside[- ]effects?\b|\birreversibl|\bcannot be undone\b|\b(will be|is|are|gets?) (then |also |permanently )?(deleted|consumed|charged|overwritten|marked as)\b|\bto (the )?(local )?(disk|file ?system)\b/;

/** `lists` and `listing` both give `list`. */
function stems(word: string): string[] {
  const [, stem] = /^(.{2,})ing$/.exec(word) ?? [];
  return stem ? [stem, `${stem}e`, stem.slice(0, -1)] : [word, singular(word)];
}
const isOneOf = (verbs: Set<string>, word: string) => stems(word).some((stem) => verbs.has(stem));

export function readDescription(description: string): Signal | undefined {
  const sentences = description
    .slice(0, 4000)
    .toLowerCase()
    .split(/[.!?;]\s+|[\n。]+/)
    .filter((sentence) => /\p{L}/u.test(sentence));
  const opening = readOpening(sentences[0] ?? "");
  if (opening?.says === "writes") return opening;
  const effect = sentences.map(laterEffect).find(Boolean);
  return effect ? { says: "writes", because: `Its description also says "${effect}"` } : opening;
}

function readOpening(sentence: string): Signal | undefined {
  const signal = (says: Signal["says"], word: string) => ({
    says,
    because: `Its description opens with ${JSON.stringify(word)}`,
  });
  const unspacedWrite = unspaced.writing.exec(sentence)?.[0];
  if (unspacedWrite) return signal("writes", unspacedWrite);
  const unspacedRead = unspaced.reading.exec(sentence)?.[0];
  if (unspacedRead) return signal("reads", unspacedRead);

  // A label such as "[Billing]" or "Deprecated:" may come first.
  const unlabelled = sentence.replace(/^\W*(\[[^\]]{0,40}\]|\w+:)/, "");
  const verb = wordsOf(unlabelled).find((word) => !preamble.has(word));
  // To download is to read, unless the rest of the definition shows that a file is left behind.
  if (verb === undefined || stems(verb).includes("download")) return undefined;
  if (isOneOf(readingVerbs, verb)) return signal("reads", verb);
  if (isOneOf(answeringVerbs, verb)) return signal("leans_to_read", verb);
  if (stems(verb).some(mayWrite)) return signal("writes", verb);
  const purpose = /\b(?:for|to) (retriev|search|fetch|get|list|look|read)\w*/.exec(sentence.slice(0, 60));
  return purpose ? signal("leans_to_read", sentence.slice(0, purpose.index + purpose[0].length)) : undefined;
}

/** Finds the write in "Fetches the inbox and marks it as read", or in "Returns the cart, creating one if needed". */
function laterEffect(sentence: string): string | undefined {
  const stated = sideEffects.exec(sentence);
  if (stated && !negation.test(sentence.slice(0, stated.index))) return stated[0];
  const clauses = /(?:^\W*|\b(?:and|or|then|also|will|it|this|optionally|automatically) |, )(?=([a-z]+) (\S+))/g;
  for (const { 1: verb = "", 2: object = "", index } of sentence.matchAll(clauses)) {
    const lead = sentence.slice(0, index);
    if (negation.test(lead) || aboutOtherTools.test(lead)) return undefined;
    // Without an object that only a verb can take, "and updates" or "or close date" is a noun.
    const takesObject = /^(a|an|the|it|them|one|all|any|each|its|their|new|to|as)\b/.test(object);
    if (takesObject && (isOneOf(writingVerbs, verb) || isOneOf(laterVerbs, verb))) return verb;
  }
  return undefined;
}

const laterVerbs = wordSet("charge refund store archive book record download export transfer email");
