export * from "./appeals.ts";
export * from "./channels.ts";
export * from "./evidence.ts";
export * from "./next-step.ts";
export * from "./reasons.ts";
export * from "./report.ts";
export * from "./review.ts";
export * from "./standing.ts";
