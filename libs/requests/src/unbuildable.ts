/** Why a request cannot be built. It names places and never values, because it is shown and logged. */
export class Unbuildable extends Error {
  override readonly name = "Unbuildable";
}
