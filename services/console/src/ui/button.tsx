import type { PublicEndpointName } from "@onceward/contracts";
import { type ReactNode, use, useId } from "react";
import { Link } from "wouter";
import { useAction } from "../api/queries.ts";
import { SessionContext, whyDenied } from "../api/session.ts";
import { Text } from "./text.tsx";
import { toastFailure } from "./toasts.tsx";

export type Availability = {
  /** The endpoint behind it. Someone whose roles do not open that is told so. */
  needs?: PublicEndpointName;
  /** Why it cannot be used now. There is no way to disable a button without saying why. */
  why?: string | false;
};

export type Variant = "primary" | "danger" | "quiet";

type Props = Availability & {
  children: ReactNode;
  variant?: Variant;
  busy?: boolean;
  submit?: boolean;
  href?: string;
  onClick?: () => void;
};

export function useObstacle({ needs, why }: Availability): string | undefined {
  const session = use(SessionContext);
  return (session && needs && whyDenied(session, needs)) || why || undefined;
}

export function Button({ children, variant, busy, submit, href, onClick, ...availability }: Props) {
  const obstacle = useObstacle(availability);
  const id = useId();
  const className = `button ${variant ?? ""}`;
  if (obstacle) {
    // Not `disabled`, which would put the explanation out of the keyboard's reach.
    return (
      <>
        <button
          type="button"
          className={className}
          aria-disabled
          aria-describedby={id}
          popoverTarget={id}
          title={obstacle}
        >
          {children}
        </button>
        <span id={id} popover="auto" className="popover">
          <Text>{obstacle}</Text>
        </span>
      </>
    );
  }
  if (href) {
    return (
      <Link href={href} className={className}>
        {children}
      </Link>
    );
  }
  return (
    <button
      type={submit && !busy ? "submit" : "button"}
      className={className}
      aria-busy={busy}
      onClick={busy ? undefined : onClick}
    >
      {children}
    </button>
  );
}

type ActionProps<Result> = Pick<Props, "children" | "variant" | "needs" | "why"> & {
  run: () => Promise<Result>;
  done?: string | ((result: Result) => string);
};

/** An action that needs no questions asked. */
export function ActionButton<Result>({ run, done, ...button }: ActionProps<Result>) {
  const action = useAction(run, done);
  return (
    <Button {...button} busy={action.isPending} onClick={() => action.mutate(undefined, { onError: toastFailure })} />
  );
}
