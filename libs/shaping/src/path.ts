export type Segment = { kind: "member"; name: string } | { kind: "list" } | { kind: "map" };

/** Splits a path that has passed `fieldPath`. */
export function parsePath(path: string): Segment[] {
  return Array.from(path.matchAll(/\["([^"]+)"\]|\[\]|[^.[\]]+/g), ([written, quoted]) => {
    if (written === "[]") return { kind: "list" };
    return written === "*" ? { kind: "map" } : { kind: "member", name: quoted ?? written };
  });
}
