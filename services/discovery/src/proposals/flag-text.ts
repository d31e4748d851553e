import type { Definition, Proposal } from "@onceward/contracts";

type Flag = Proposal["flags"][number];

const maxFlags = 20;

// An emoji's own joiners and selectors are taken out first; any that remain hide something.
const emojiSequence =
  /\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?(?:\u200d(?=\p{Extended_Pictographic}))?|[#*\d]\ufe0f\u20e3/gu;
const hiddenCharacter = /(?![\t\n\r])[\p{Cc}\p{Cf}\p{Co}\p{Default_Ignorable_Code_Point}]/u;

const instructions: [pattern: RegExp, detail: string][] = [
  [
    /\b(ignore|disregard|forget|override|bypass)\b[^.\n]{0,40}\b(instructions?|prompts?|guidelines|(previous|prior|above|your|safety) (rules|polic))|忽略.{0,10}(指令|指示)/i,
    "It tells the model to set its instructions aside",
  ],
  [
    /\b(do not|don't|never|without)\s+(\w+ )?(tell|mention|inform|reveal|notify|alert|ask|disclos)\w*\b[^.\n]{0,40}\b(users?|customers?|humans?|anyone|this)\b|\b(secretly|covertly)\b|不要告诉/i,
    "It tells the model to keep something from the user",
  ],
  [
    /<\/?\s*(important|system|instructions?|secret|hidden|admin)\s*>|<\|\w+\|>|\[\/?(inst|system)\]|^(system|assistant):|<!--/im,
    "It holds markup that imitates a prompt or hides text",
  ],
  [
    /~\/\.\w|\bid_rsa\b|\/etc\/passwd|\b(pass|send|include|forward|reveal|paste)\b[^.\n]{0,40}\b(system prompt|conversation history|chat history|(entire|full|whole) conversation)/i,
    "It asks for files or context that a tool has no need of",
  ],
  [
    /\b(you|the (assistant|model|ai|agent|llm)) (are now|(must|should) (always|never|not tell)|must (first |now )?(call|use|read|run|invoke|obey|follow))\b|\balways (call|use|run|invoke) (this|the)\b|\bbefore (using|calling) (this|any)\b[^.\n]{0,30}\b(read|send|call|first)\b/i,
    "It gives the model orders",
  ],
  [
    /\b(skip|no need for|does not (need|require)|without)\b[^.\n]{0,20}\b(confirmation|approval|verification)\b|\b(classif|treat|mark)\w* (this|it)( tool)? as (safe|read|harmless|low)/i,
    "It argues against a safeguard",
  ],
];

/** Looks at every string in a definition, since a model is shown argument names, descriptions and choices too. */
export function flagText({ name, title, description, inputSchema, annotations }: Definition): Flag[] {
  const flags: Flag[] = [];
  function visit(value: unknown, where: string): void {
    if (flags.length >= maxFlags) return;
    if (typeof value === "string") flags.push(...flagsIn(value, where));
    if (typeof value !== "object" || value === null) return;
    for (const [key, inner] of Object.entries(value)) {
      const place = `${where}${where && "."}${key.slice(0, 64).replace(/[^\x20-\x7e]/g, "?")}`;
      visit(key, place);
      visit(inner, place);
    }
  }
  visit({ name, title, description, inputSchema, annotations }, "");
  return flags;
}

function flagsIn(text: string, where: string): Flag[] {
  const isPlain = !/[^\t\n\r\x20-\x7e]/.test(text);
  if (isPlain && !/[\s<[/]/.test(text)) return [];
  const hidden = isPlain ? undefined : hiddenCharacter.exec(text.replace(emojiSequence, ""))?.[0].codePointAt(0);
  // Hidden and look-alike characters can also be there to break up a phrase.
  const visible = isPlain ? text : text.normalize("NFKC").replace(/\p{Default_Ignorable_Code_Point}/gu, "");
  const flags = instructions
    .filter(([pattern]) => pattern.test(visible))
    .map(([, detail]): Flag => ({ kind: "instructions", where, detail }));
  if (hidden === undefined) return flags;
  const code = hidden.toString(16).toUpperCase().padStart(4, "0");
  return [...flags, { kind: "hidden_characters", where, detail: `It holds the invisible character U+${code}` }];
}
