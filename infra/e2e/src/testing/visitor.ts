/** A client that keeps cookies and follows redirects by hand, so that a test can stop and meddle at any hop. */
export function createVisitor(site: string) {
  const cookies = new Map<string, string>();

  async function send(address: string, init: RequestInit = {}): Promise<Response> {
    const cookie = [...cookies].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(new URL(address, site), {
      ...init,
      redirect: "manual",
      headers: { cookie, ...init.headers },
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return response;
  }

  const hop = async (address: string) =>
    new URL((await send(address)).headers.get("location"), new URL(address, site)).href;

  /** Goes to the identity provider and logs in. Returns the callback that it sends the visitor back to. */
  async function logIn(email: string, returnTo = "/"): Promise<string> {
    const loginPage = await hop(await hop(`/auth/sign-in?returnTo=${encodeURIComponent(returnTo)}`));
    return hop(await hop(`${loginPage}?as=${encodeURIComponent(email)}`));
  }

  return {
    cookies,
    send,
    logIn,
    /** Where this address redirects to, as a path if that is on the site. */
    land: async (address: string) => (await hop(address)).replace(site, ""),
    whoAmI: async () => (await send("/v1/me")).json(),
  };
}
