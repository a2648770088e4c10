import { z } from "zod";
import { label } from "../people/inputs.ts";
import { identifier, proposeInput } from "./inputs.ts";
import type { DrillFlaw } from "./reason.ts";

export const plantedFlaws = ["amount", "recipient", "target"] as const satisfies DrillFlaw[];

export const switchInput = z.strictObject({ on: z.boolean() });

export const plantInput = z
  .strictObject({
    /** With no `proposal`, a recent call is copied and spoilt. These two narrow the choice. */
    tool: identifier.optional(),
    flaw: z.enum(plantedFlaws).optional(),
    proposal: proposeInput.omit({ claim: true, protect: true }).optional(),
    agent: label.optional(),
    /** What was wrong with it. The reviewer reads this after deciding. */
    lesson: z.string().trim().min(1).max(1000).optional(),
  })
  .refine(({ proposal, lesson }) => !proposal || lesson, {
    path: ["lesson"],
    error: "a written drill needs one, to tell the reviewer what was wrong",
  })
  .refine(({ proposal, tool, flaw }) => !proposal || (tool ?? flaw) === undefined, {
    path: ["proposal"],
    error: "cannot be combined with tool or flaw",
  })
  .refine(({ proposal, agent }) => proposal || agent === undefined, {
    path: ["agent"],
    error: "goes with a written proposal; a copy keeps its own agent",
  });

export type PlantInput = z.output<typeof plantInput>;
