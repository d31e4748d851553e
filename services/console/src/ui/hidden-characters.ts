const hiddenRun = /((?:(?![\t\n]|\r\n)[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}])+)/u;
const namedPerRun = 4;

function nameRun(run: string): string {
  const characters = [...run];
  const names = characters
    .slice(0, namedPerRun)
    .map((character) => `U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, "0")}`);
  const more = characters.length - names.length;
  return names.join(" ") + (more > 0 ? ` and ${more} more` : "");
}

/** Text as visible pieces. Every second one names a run of characters that hide, or that turn the text around. */
export const splitHidden = (text: string): string[] =>
  text.split(hiddenRun).map((piece, index) => (index % 2 === 1 ? nameRun(piece) : piece));

/** For places that take no markup, such as a title or an option. */
export const reveal = (text: string): string =>
  splitHidden(text)
    .map((piece, index) => (index % 2 === 1 ? `[${piece}]` : piece))
    .join("");
