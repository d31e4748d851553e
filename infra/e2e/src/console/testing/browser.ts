import { createApi } from "@onceward/client";
import axe from "axe-core";
import type { Browser, Page } from "playwright-core";

/** A browser of its own, signed in with these roles. `faults` gathers all that the page must never do. */
export async function signIn(browser: Browser, stack, org: string, roles: string[]) {
  const { key, id } = await stack.api.createKey({ org, name: `${roles[0]} desk`, roles });
  const { path } = await createApi({ url: stack.url, key }).createSignInLink({});
  const context = await browser.newContext({ viewport: { width: 1360, height: 820 }, locale: "en-GB" });
  const page = await context.newPage();
  page.setDefaultTimeout(40_000);

  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`A script opened a dialog: ${dialog.message()}`));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== stack.url) faults.push(`A request left the origin: ${request.url()}`);
  });
  page.on("console", (message) => {
    // Chromium logs each 4xx answer, and the API gives those by design.
    const isRefusal = /status of 4\d\d/.test(message.text()) && message.location().url.includes("/v1/");
    if (message.type() === "error" && !isRefusal) faults.push(message.text());
  });
  await page.addInitScript(`addEventListener("securitypolicyviolation", (event) =>
    console.error("CSP violation:", event.violatedDirective, event.blockedURI))`);

  await page.goto(stack.url + path);
  await page.getByRole("heading", { name: "Queue" }).waitFor();
  return {
    page,
    faults,
    keyId: id,
    link: stack.url + path,
    open: (to: string) => page.goto(`${stack.url}/console/orgs/${org}${to}`),
    button: (name: string | RegExp) => page.getByRole("button", { name, exact: true }),
    confirm: (name: string | RegExp) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click(),
    field: (label: string) => page.getByLabel(label, { exact: true }),
    sees: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
  };
}

export async function accessibilityViolations(page: Page): Promise<string[]> {
  await page.locator(".skeleton").first().waitFor({ state: "detached" });
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
  return violations.map(({ id, nodes }) => `${id} at ${page.url()}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
