import { ActionButton } from "../ui/button.tsx";

async function signOut(): Promise<void> {
  const response = await fetch("/auth/sign-out", { method: "POST" });
  if (!response.ok) throw new Error(`You are still signed in: Onceward answered HTTP ${response.status}.`);
  // A fresh page, so that nothing that was read stays in memory.
  location.assign(`${import.meta.env.BASE_URL}sign-in`);
}

export function SignOut() {
  return (
    <ActionButton variant="quiet" run={signOut}>
      Sign out
    </ActionButton>
  );
}
