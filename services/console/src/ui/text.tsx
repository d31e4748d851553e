import { Check, Copy } from "lucide-react";
import { Children, type ReactNode, useState } from "react";
import { reveal, splitHidden } from "./hidden-characters.ts";

const maxMarks = 200;

function marked(text: string): ReactNode {
  const pieces = splitHidden(text);
  if (pieces.length > 2 * maxMarks) return <bdi>{reveal(text)}</bdi>;
  return (
    <bdi>
      {pieces.map((piece, index) =>
        index % 2 === 0 ? (
          piece
        ) : (
          // biome-ignore lint/suspicious/noArrayIndexKey: a piece has no identity but its place.
          <mark key={index} className="hidden-character" title="A hidden or direction-changing character">
            {piece}
          </mark>
        ),
      )}
    </bdi>
  );
}

/** Shows strings that anyone may have written. They cannot hide a character, or reorder the text around them. */
export function Text({ children }: { children: ReactNode }) {
  return Children.map(children, (child) => (typeof child === "string" ? marked(child) : child));
}

export function Code({ children }: { children: ReactNode }) {
  return (
    <code>
      <Text>{children}</Text>
    </code>
  );
}

export function Muted({ children }: { children: ReactNode }) {
  return (
    <span className="muted">
      <Text>{children}</Text>
    </span>
  );
}

export function Copyable({ value }: { value: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <span className="copyable">
      <Code>{value}</Code>
      <button
        type="button"
        className="icon-button"
        aria-label={copied ? "Copied" : "Copy"}
        onClick={() => navigator.clipboard.writeText(value).then(() => setCopied(true))}
        onBlur={() => setCopied(false)}
      >
        {copied ? <Check /> : <Copy />}
      </button>
    </span>
  );
}

export function JsonView({ value }: { value: unknown }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must be able to reach it.
    <pre tabIndex={0}>
      <Text>{JSON.stringify(value, null, 2)}</Text>
    </pre>
  );
}

export function Disclosure({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Text>{summary}</Text>
      </summary>
      {open && children}
    </details>
  );
}

/** Random to the end even where an id starts with a time, so its tail tells ids apart. */
export const shortId = (id: string) => id.slice(-8);
