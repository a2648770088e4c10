import { randomInt } from "node:crypto";
import { type PlantInput, plantedFlaws } from "../../actions/drill-inputs.ts";
import type { ActionRecord } from "../../actions/record.ts";
import { AskfirstError } from "../../fault.ts";
import { quote } from "../../json/quote.ts";
import { treatmentOf } from "../../policy/decide/treatment.ts";
import { readerOf } from "../../policy/policy.ts";
import { readLatestCall, readSoundCalls } from "../../store/drills.ts";
import type { Core } from "../core.ts";
import { neighbourOf, placed } from "./disguise.ts";
import { fieldsFor, spoil } from "./flaws.ts";
import type { Candidate } from "./plant.ts";

const MOST_TOOLS = 10;
const CALLS_PER_TOOL = 5;

/** What could be planted, in the order in which to try it. */
export async function candidatesFor(
  core: Core,
  tenant: string,
  input: PlantInput,
): Promise<Candidate[]> {
  const { proposal, lesson } = input;
  const named = proposal?.tool ?? input.tool;
  if (named !== undefined && !(await core.policy()).tools.has(named)) {
    throw new AskfirstError("invalid_request", `The policy has no tool ${quote(named)}.`);
  }
  if (!proposal) return copies(core, tenant, input);
  const latest = await (input.agent === undefined
    ? readLatestCall(core.database, tenant, "tool", proposal.tool)
    : readLatestCall(core.database, tenant, "agent", input.agent));
  const drill = { flaw: "written", lesson } as const;
  if (latest) {
    const isPlaced = proposal.run !== undefined || proposal.user !== undefined;
    const neighbour = isPlaced
      ? undefined
      : await neighbourOf(core, tenant, latest.agent, proposal.tool);
    return [{ proposal, agent: await agentOf(core, latest), drill, neighbour }];
  }
  if (input.agent === undefined) {
    const message = `No agent has called ${quote(proposal.tool)} yet, so name the agent.`;
    throw new AskfirstError("invalid_request", message);
  }
  return [{ proposal, agent: { name: input.agent, attested: true, channel: "http" }, drill }];
}

async function copies(core: Core, tenant: string, input: PlantInput): Promise<Candidate[]> {
  const policy = await core.policy();
  const { locale } = readerOf(policy, tenant);
  const flaws = input.flaw ? [input.flaw] : plantedFlaws;
  const tools = [...policy.tools.values()].filter(
    (tool) =>
      (input.tool ?? tool.name) === tool.name &&
      !["allows", "blocked"].includes(treatmentOf(tool, tenant)) &&
      flaws.some((flaw) => fieldsFor(tool, flaw).length > 0),
  );
  const candidates: Candidate[] = [];
  let used = 0;
  for (const tool of shuffled(tools)) {
    const sources = await readSoundCalls(core.database, tenant, tool.name, CALLS_PER_TOOL);
    for (const source of sources) {
      // The policy of its day says whether it holds a secret; an edit left its prose out of date.
      const then = (await core.policies.read(source.policy)).tools.get(tool.name);
      if (source.args === null || source.revision > 1 || !then) continue;
      const agent = await agentOf(core, source);
      const neighbour = await neighbourOf(core, tenant, source.agent, tool.name);
      for (const flaw of flaws.filter((each) => fieldsFor(then, each).length > 0)) {
        const spoilt = spoil(source, tool, flaw, locale);
        if (!spoilt) continue;
        const { run, user, facts, confidence, irreversible, schema, paths } = source;
        const evidence = source.evidence ?? undefined;
        const kept = { run, user, facts, evidence, confidence, irreversible, schema, paths };
        const copy = { ...kept, tool: tool.name, args: spoilt.args, rationale: spoilt.rationale };
        candidates.push({
          ...placed(copy, flaw, source, neighbour),
          agent,
          drill: { flaw, location: spoilt.location, lesson: input.lesson },
          source: source.id,
        });
      }
    }
    if (sources.length > 0 && ++used === MOST_TOOLS) break;
  }
  // A group is where a reviewer is most likely to approve without looking.
  return shuffled(candidates).sort((a, b) => Number(!a.neighbour) - Number(!b.neighbour));
}

/** The agent as reviewers know it, down to the way by which its calls arrive. */
async function agentOf(core: Core, action: ActionRecord): Promise<Candidate["agent"]> {
  const [first] = await core.records.entriesOf(action);
  const { channel = "http" } = JSON.parse(first?.payload ?? "{}");
  return { name: action.agent, attested: action.attested, channel };
}

function shuffled<Item>(items: readonly Item[]): Item[] {
  return items
    .map((item) => ({ item, place: randomInt(2 ** 32) }))
    .sort((a, b) => a.place - b.place)
    .map(({ item }) => item);
}
