const alphabet = [..."a1AbcdefghijklmnopqrstuvwxyzBCDEFGHIJKLMNOPQRSTUVWXYZ023456789_-./@# "];

/** A group's start, an escape, a class or one character. */
const atom = /\((?:\?(?:[a-zA-Z]*:|P?<\w+>|[a-zA-Z]+(?=\))))?|\\.|\[(?:\\.|[^\]\\])*\]|./suy;
const quantifier = /(?:[*+?]|\{(\d{1,3})(?:,\d*)?\})\??/y;

/** A guess at text that a regular expression matches. The caller finds out whether it does. */
export function textMatching(pattern: string): string {
  let at = 0;
  const take = (token: RegExp) => {
    token.lastIndex = at;
    const found = token.exec(pattern);
    if (found) at = token.lastIndex;
    return found;
  };
  /** Reads to the end of the group, and gives its first alternative. */
  function group(): string {
    let text = "";
    let first: string | undefined;
    for (let token = take(atom)?.[0]; token && token !== ")"; token = take(atom)?.[0]) {
      if (token === "|") first ??= text;
      const piece = token.startsWith("(") ? group() : character(token);
      text = (text + piece.repeat(Number(take(quantifier)?.[1] ?? 1))).slice(0, 2000);
    }
    return first ?? text;
  }
  return group();
}

function character(token: string): string {
  if (/^(?:[$^|]|\\[AbBz])$/.test(token)) return "";
  if (!/^(?:\.|\[.+|\\\w)$/s.test(token)) return token.replace(/^\\/, "");
  try {
    const oneOf = new RegExp(token);
    return alphabet.find((each) => oneOf.test(each)) ?? "";
  } catch {
    return "";
  }
}
