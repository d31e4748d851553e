import { legacyHookDecode } from "@exodus/bytes/encoding-browser.js";

export function download(name: string, parts: string[], type: string): void {
  const href = URL.createObjectURL(new Blob(parts, { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Unlike `File.text`, it also reads UTF-16, which is what a spreadsheet saves as "Unicode text". */
export const readText = async (file: File): Promise<string> =>
  legacyHookDecode(new Uint8Array(await file.arrayBuffer()));
