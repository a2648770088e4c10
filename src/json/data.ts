/** A deep copy of plain data. `structuredClone` would copy each string too. */
export function copyOf<Data>(data: Data): Data {
  if (typeof data !== "object" || data === null) return data;
  if (Array.isArray(data)) return data.map(copyOf) as Data;
  // A spread keeps a key called `__proto__` as the copy's own, and assigning to it then does too.
  const copy = { ...data };
  for (const key of Object.keys(copy) as (keyof Data)[]) copy[key] = copyOf(copy[key]);
  return copy;
}

/** Whether two values have the same JSON, in any order of keys. An undefined member is absent. */
export function isSameData(a: unknown, b: unknown): boolean {
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  if (Array.isArray(a) || Array.isArray(b)) {
    if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
    return a.every((item, index) => isSameData(item, b[index]));
  }
  for (const key in a) if (!isSameData(own(a, key), own(b, key))) return false;
  for (const key in b) if (own(a, key) === undefined && own(b, key) !== undefined) return false;
  return true;
}

function own(object: object, key: string): unknown {
  return Object.hasOwn(object, key) ? Reflect.get(object, key) : undefined;
}
