const MOST_REMEMBERED = 1000;

/** A pure function that remembers its latest results, for values that a busy gate meets again. */
export function memoized<Key, Result>(compute: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    let result = results.get(key);
    if (result === undefined) {
      if (results.size >= MOST_REMEMBERED) results.clear();
      result = compute(key);
      results.set(key, result);
    }
    return result;
  };
}
