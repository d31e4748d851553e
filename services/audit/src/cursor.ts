export const encodeCursor = (position: unknown) => Buffer.from(JSON.stringify(position)).toString("base64url");
