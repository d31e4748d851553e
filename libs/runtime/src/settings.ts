import { z } from "zod";

export type Env = Record<string, string | undefined>;

export class SettingsError extends Error {
  override readonly name = "SettingsError";
}

/** Reads the variables named in `shape`. An empty one counts as unset. Errors never quote a value. */
export function readSettings<Shape extends z.ZodRawShape>(env: Env, shape: Shape): z.output<z.ZodObject<Shape>> {
  const given = Object.fromEntries(Object.keys(shape).map((name) => [name, env[name] || undefined]));
  const parsed = z.object(shape).safeParse(given);
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.map(({ path: [name], message }) =>
    given[String(name)] === undefined ? `${String(name)} is not set` : `${String(name)}: ${message}`,
  );
  throw new SettingsError(causes.join("\n"));
}
