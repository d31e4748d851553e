export async function servePlatform(_invoker: unknown): Promise<void> {}
