export function serveHooks(_invoker: unknown): void {}
