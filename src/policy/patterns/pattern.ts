/** In a tool's name, `*` stands for any run of characters, or for none. */
export function isPattern(name: string): boolean {
  return name.includes("*");
}

/** Given another pattern as `name`, it holds only if every name of that one fits too. */
export function fits(pattern: string, name: string): boolean {
  const [start = "", ...middle] = pattern.split("*");
  const end = middle.pop();
  if (end === undefined) return pattern === name;
  let at = start.length;
  for (const part of middle) {
    const found = name.indexOf(part, at);
    if (found < 0) return false;
    at = found + part.length;
  }
  return at <= name.length - end.length && name.startsWith(start) && name.endsWith(end);
}

/** Whether some name fits both. What lies between the first and last `*` can always be met. */
export function overlap(one: string, other: string): boolean {
  const [[start, end], [otherStart, otherEnd]] = [endsOf(one), endsOf(other)];
  return (
    (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end))
  );
}

function endsOf(pattern: string): [string, string] {
  return [pattern.slice(0, pattern.indexOf("*")), pattern.slice(pattern.lastIndexOf("*") + 1)];
}
