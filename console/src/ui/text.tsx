import {
  createContext,
  memo,
  type ReactNode,
  use,
  useEffect,
  useId,
  useMemo,
  useState,
} from "react";
import { visible } from "../../../src/messages/visible.ts";
import { useFormat, useWords } from "../app/reader.ts";
import { Button } from "./controls.tsx";

const SHORT_CHARACTERS = 1500;
const SHORT_LINES = 30;
const SCROLLS_PAST = 20_000;
const CHUNK = 4000;
/** Past this many in one piece of text, escapes are not highlighted: the elements would stall the page. */
const MOST_HIGHLIGHTED = 20;

/** Text from an agent or a person. Whatever would draw nothing, or reorder the rest, is spelt out. */
export function Text({ children }: { children: string }) {
  const shown = visible(children, { multiline: true });
  if (shown === children)
    return (
      <bdi dir="ltr" className="text">
        {children}
      </bdi>
    );
  const pieces = shown.split(/((?:\\u\{[\dA-F]+\})+)/);
  const nodes: ReactNode[] = [];
  for (const [at, piece] of pieces.entries())
    nodes.push(at % 2 ? <mark key={at}>{piece}</mark> : piece);
  return (
    <bdi dir="ltr" className="text">
      {pieces.length > MOST_HIGHLIGHTED * 2 ? shown : nodes}
    </bdi>
  );
}

/** Lets a page know which of its values are shortened, and open them all. */
export const Shortened = createContext({ all: false, report(_id: string, _shortened: boolean) {} });

/** Text of any length. A long one starts shortened and says so. */
export function LongText({ children: text, code = false }: { children: string; code?: boolean }) {
  const w = useWords("common");
  const format = useFormat();
  const id = useId();
  const { all, report } = use(Shortened);
  const [opened, setOpened] = useState(false);
  const start = text
    .slice(0, SHORT_CHARACTERS)
    .split("\n", SHORT_LINES)
    .join("\n")
    .replace(/\p{Cs}$/u, "");
  const shortened = start.length < text.length && !opened && !all;
  useEffect(() => {
    report(id, shortened);
    return () => report(id, false);
  }, [id, shortened, report]);

  const look = code ? "long code" : "long";
  if (!shortened) {
    return text.length > SCROLLS_PAST ? (
      <Scrolled text={text} look={look} />
    ) : (
      <div className={look}>
        <Text>{text}</Text>
      </div>
    );
  }
  return (
    <div className="shortened">
      <div className={look}>
        <Text>{start}</Text>…
      </div>
      <p>
        {w.shortened(format.count(text.length - start.length))}
        <Button onPress={() => setOpened(true)}>{w.showAll}</Button>
      </p>
    </div>
  );
}

/** All of it is in the page, for search and selection. The browser lays out only what is in view. */
const Scrolled = memo(({ text, look }: { text: string; look: string }) => {
  const chunks = useMemo(() => chunksOf(text), [text]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
    <div className={`${look} scrolled`} tabIndex={0}>
      {chunks.map(([from, chunk]) => (
        <div key={from}>
          <Text>{chunk}</Text>
        </div>
      ))}
    </div>
  );
});

/** Breaks after a line or a word where there is one, and never within a character. */
function chunksOf(text: string): [from: number, chunk: string][] {
  const chunks: [number, string][] = [];
  for (let from = 0; from < text.length; ) {
    let chunk = text.slice(from, from + CHUNK);
    if (from + CHUNK < text.length) {
      const end = [chunk.lastIndexOf("\n"), chunk.lastIndexOf(" ")].find((at) => at > CHUNK / 2);
      chunk = end === undefined ? chunk.replace(/\p{Cs}$/u, "") : chunk.slice(0, end + 1);
    }
    chunks.push([from, chunk]);
    from += chunk.length;
  }
  return chunks;
}
