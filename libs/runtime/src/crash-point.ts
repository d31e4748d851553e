/**
 * Names a moment at which the process may die. The tests' own bundle swaps this module for one that stops there;
 * the released bundle holds nothing that could be switched on.
 */
export function crashPoint(_name: string): void {}
