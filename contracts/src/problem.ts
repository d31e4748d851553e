import { z } from "zod";

/** One thing wrong with an input, and where in it. */
export const issue = z.object({ path: z.array(z.union([z.string(), z.number()])), message: z.string() });
export type Issue = z.infer<typeof issue>;

/** An RFC 9457 problem. `code` is stable, and is what programs should test. */
export const problemDetails = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number(),
  code: z.string(),
  detail: z.string(),
  issues: z.array(issue).optional(),
});
export type ProblemDetails = z.infer<typeof problemDetails>;

/** A request that cannot be answered. Its text goes to the caller, so it never quotes a secret or a provider. */
export class Problem extends Error {
  override readonly name = "Problem";
  readonly status: number;
  readonly code: string;
  readonly issues: Issue[] | undefined;

  constructor(status: number, code: string, detail: string, issues?: Issue[]) {
    super(detail);
    this.status = status;
    this.code = code;
    this.issues = issues;
  }

  static from({ status, code, detail, issues }: ProblemDetails): Problem {
    return new Problem(status, code, detail, issues);
  }

  static invalid(issues: Issue[]): Problem {
    const causes = issues.slice(0, 5).map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "));
    return new Problem(400, "invalid_input", causes.join("; "), issues.slice(0, 100));
  }

  toJSON(): ProblemDetails {
    const { status, code, message: detail, issues } = this;
    return { type: `urn:onceward:problem:${code}`, title: code.replaceAll("_", " "), status, code, detail, issues };
  }
}

const sayIfMissing = ({ input }: z.core.$ZodRawIssue) => (input === undefined ? "This is required" : undefined);

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  // Only now, because wording of our own would slow every parse.
  const { issues = [] } = schema.safeParse(input, { error: sayIfMissing }).error ?? {};
  throw Problem.invalid(issues.map(({ path, message }) => ({ path: path as Issue["path"], message })));
}
