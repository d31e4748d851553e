import { launchChromium } from "@onceward/e2e";
import type { Gateway } from "./gateway.ts";
import { timeMs } from "./load.ts";

/** The time from asking for a page's address until its table has rows. */
export type PageTimer = (org: string, path: string) => Promise<number>;

// Playwright's own waits look too seldom for this.
const untilRows = `new Promise((resolve) => {
  const look = () => (document.querySelector("tr[data-row]") ? resolve() : requestAnimationFrame(look));
  look();
})`;

export async function openConsole({ stack }: Gateway) {
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(stack.url + (await stack.api.createSignInLink({})).path);

  const timePage: PageTimer = async (org, path) => {
    const ms = await timeMs(async () => {
      await page.goto(`${stack.url}/console/orgs/${org}${path}`);
      await page.evaluate(untilRows);
    }, 3);
    // An open page keeps polling, which would disturb the next job.
    await page.goto("about:blank");
    return ms;
  };
  return { timePage, close: () => browser.close() };
}
