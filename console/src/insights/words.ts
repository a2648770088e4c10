import type { report as Report } from "../../../src/words/en/report.ts";
import { useLocale } from "../app/reader.ts";
import type { insights as Insights } from "../words/en/insights.ts";
import { byLocale } from "../words/index.ts";

const insights = byLocale(
  import.meta.glob<typeof Insights>("../words/*/insights.ts", { eager: true, import: "insights" }),
);
const report = byLocale(
  import.meta.glob<typeof Report>("../../../src/words/*/report.ts", {
    eager: true,
    import: "report",
  }),
);

export const useInsightsWords = () => insights[useLocale()];
export const useReportWords = () => report[useLocale()];
