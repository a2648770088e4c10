import { useEffect, useEffectEvent } from "react";

/** Single keys, which do nothing while someone types or a dialog is open. */
export function useKeys(handlers: Record<string, (() => void) | undefined>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const handler = handlers[event.key];
    const typing = "input:not([type=checkbox]), textarea, select";
    if (!handler || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.activeElement?.matches(typing) || document.querySelector(".overlay")) return;
    event.preventDefault();
    handler();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}
