import { Link } from "wouter";
import { useWords } from "../app/reader.ts";
import { useLive } from "../app/server.ts";
import { Notice } from "../ui/page.tsx";

export function PasskeyNeeded() {
  const w = useWords("passkeys");
  const own = useLive("passkeys").data;
  return (
    <Notice tone="info">
      {w.needed} {own?.items.length === 0 && <Link href="/settings">{w.addFirst}</Link>}
    </Notice>
  );
}
