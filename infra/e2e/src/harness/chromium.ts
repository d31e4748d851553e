import { findProgram } from "@onceward/stack";
import type { Browser } from "playwright-core";

export async function launchChromium(): Promise<Browser> {
  const executablePath = ["chromium", "chromium-browser", "google-chrome"]
    .map((name) => findProgram(name, process.env))
    .find(Boolean);
  if (!executablePath) throw new Error("The console's tests need Chromium on the PATH.");
  const quiet = ["background-networking", "component-update", "sync", "quic", "gpu"];
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: ["--no-first-run", ...quiet.map((name) => `--disable-${name}`)] });
}
