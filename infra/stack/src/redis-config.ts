/** Redis holds only counters that soon expire, so nothing is saved. */
export const redisConfig = (password: string) => `requirepass ${password}\nsave ""\n`;
