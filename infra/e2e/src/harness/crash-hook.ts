/** Stands in for the runtime's `crashPoint` in the tests' bundle. */
export function crashPoint(_name: string): void {}
