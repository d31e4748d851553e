import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { program } from "./program.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const read = (page: string) => readFileSync(join(root, page), "utf8");
const guides = readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...guides.map((name) => `docs/${name}`)];

/** What the CLI would not know in a command line. */
function unknownIn(line: string): string[] {
  const words = line.split(/\s+/);
  let command = program;
  const child = (name) => command.commands.find((each) => [each.name(), ...each.aliases()].includes(name));
  while (child(words[0])) command = child(words.shift());
  const fallback = child(command._defaultCommandName);
  const takesWords = (fallback ?? command).registeredArguments.length > 0;
  const stray = command.commands.length > 0 && !takesWords && /^[a-z]/.test(words[0] ?? "") ? [words[0]] : [];
  const known = ["--help", ...(fallback ?? command).options.flatMap(({ short, long }) => [short, long])];
  return [...stray, ...words.filter((word) => /^--?[a-z]/.test(word) && !known.includes(word))];
}

test("the check notices a wrong command or option", () => {
  expect(["cases retry", "audit verify --orgs acme"].flatMap(unknownIn)).toEqual(["retry", "--orgs"]);
});

test.for(pages)("%s names only commands and options that exist", (page) => {
  const lines = [
    ...read(page)
      .replaceAll("\\\n", " ")
      .matchAll(/(?:^|`)onceward ([^`#>|\n]+)/gm),
  ];
  expect(lines.flatMap(([, line]) => unknownIn(line.trim()).map((word) => `${word} in ${line}`))).toEqual([]);
});

const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
const anchorsIn = (page: string) => [...read(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => anchorOf(heading));

test.for(pages)("the links in %s lead somewhere", (page) => {
  const prose = read(page).replace(/```.*?```/gs, "");
  const links = [...prose.matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)];
  const broken = links.filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(root, target)) || (anchor && !anchorsIn(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the README lists every page", () => {
  expect(guides.filter((name) => !read("README.md").includes(`(docs/${name})`))).toEqual([]);
});
