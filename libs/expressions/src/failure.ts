/**
 * Why an expression has no value. Its message may quote the expression, but never the data.
 * It is no Error because `exists` and `||` absorb failures by the thousand, and a stack trace for each is slow.
 */
export class Failure {
  readonly message: string;
  /** The innermost part of the expression that failed. */
  source?: string;

  constructor(message: string) {
    this.message = message;
  }
}

export function fail(message: string): never {
  throw new Failure(message);
}
