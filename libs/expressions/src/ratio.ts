import { fail } from "./failure.ts";

const largestTerm = 10n ** 400n;
const decimal = /^([+-]?\d{1,400})(?:\.(\d{1,400}))?(?:[eE]([+-]?\d{1,3}))?$/;

/** An exact fraction in lowest terms. Money is never a binary double here, so 19.99 * 100 is 1999. */
export class Ratio {
  readonly top: bigint;
  readonly bottom: bigint;

  constructor(top: bigint, bottom = 1n) {
    if (bottom === 0n) fail("Division by zero");
    const divisor = greatestCommonDivisor(magnitude(top), magnitude(bottom)) * (bottom < 0n ? -1n : 1n);
    this.top = top / divisor;
    this.bottom = bottom / divisor;
    if (magnitude(this.top) > largestTerm || this.bottom > largestTerm) fail("A number has too many digits");
  }

  static parse(text: string): Ratio {
    const [, whole, fraction = "", exponent = "0"] = decimal.exec(text) ?? fail("The text is not a number");
    const digits = BigInt(whole + fraction);
    const shift = Number(exponent) - fraction.length;
    return shift < 0 ? new Ratio(digits, 10n ** BigInt(-shift)) : new Ratio(digits * 10n ** BigInt(shift));
  }

  /** A double stands for the decimal that it prints as, which is what the JSON said. */
  static of(value: number | Ratio): Ratio {
    if (value instanceof Ratio) return value;
    return Number.isSafeInteger(value) ? new Ratio(BigInt(value)) : Ratio.parse(String(value));
  }

  plus(other: Ratio): Ratio {
    return new Ratio(this.top * other.bottom + other.top * this.bottom, this.bottom * other.bottom);
  }

  times(other: Ratio): Ratio {
    return new Ratio(this.top * other.top, this.bottom * other.bottom);
  }

  over(other: Ratio): Ratio {
    return new Ratio(this.top * other.bottom, this.bottom * other.top);
  }

  negated(): Ratio {
    return new Ratio(-this.top, this.bottom);
  }

  truncated(): Ratio {
    return new Ratio(this.top / this.bottom);
  }

  /** Halves go away from zero, as on an invoice. */
  rounded(places: number): Ratio {
    const scale = new Ratio(10n ** BigInt(places));
    const half = new Ratio(this.top < 0n ? -1n : 1n, 2n);
    return this.times(scale).plus(half).truncated().over(scale);
  }

  compare(other: Ratio): number {
    return Math.sign(Number(this.top * other.bottom - other.top * this.bottom));
  }

  /** Grows with the work that arithmetic on this number takes. */
  get cost(): number {
    return 20 + (this.top.toString(16).length + this.bottom.toString(16).length) * 8;
  }

  toDecimal(): string {
    // A fraction ends within as many decimal places as its denominator has bits, or never.
    const places = this.bottom.toString(2).length;
    const scaled = magnitude(this.top) * 10n ** BigInt(places);
    if (scaled % this.bottom !== 0n) fail("The result has no exact decimal form; use round(number, places)");
    const digits = String(scaled / this.bottom).padStart(places + 1, "0");
    const fraction = /^\d*[1-9]/.exec(digits.slice(-places))?.[0] ?? "";
    return `${this.top < 0n ? "-" : ""}${digits.slice(0, -places)}${fraction && `.${fraction}`}`;
  }

  /** A number where a double holds it exactly, and otherwise its digits as text. */
  toJson(): number | string {
    const digits = this.toDecimal();
    const double = Number(digits);
    return Math.abs(double) <= Number.MAX_SAFE_INTEGER && Ratio.of(double).compare(this) === 0 ? double : digits;
  }
}

export const isDecimal = (text: string) => decimal.test(text);

const magnitude = (value: bigint) => (value < 0n ? -value : value);

function greatestCommonDivisor(first: bigint, second: bigint): bigint {
  let [larger, smaller] = [first, second];
  while (smaller !== 0n) [larger, smaller] = [smaller, larger % smaller];
  return larger;
}
