import { type ComponentType, lazy, Suspense } from "react";
import { AskfirstError } from "../../../src/fault.ts";
import { Loading, Problem } from "../ui/page.tsx";

function Unreachable() {
  return <Problem error={new AskfirstError("unreachable", "")} />;
}

// Few people open this page, and every reviewer waits for the first load.
const Content = lazy<ComponentType>(() =>
  import("./page.tsx").then(
    (page) => ({ default: page.InsightsPage }),
    () => ({ default: Unreachable }),
  ),
);

export function Insights() {
  return (
    <Suspense fallback={<Loading />}>
      <Content />
    </Suspense>
  );
}
