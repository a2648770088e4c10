import { Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { DrillView } from "../../../src/operations/api.ts";
import { useFormat, useMe } from "../app/reader.ts";
import { call, useChange, useLive } from "../app/server.ts";
import { Button, Field, Select } from "../ui/controls.tsx";
import { FormDialog } from "../ui/dialog.tsx";
import { Badge, Card, Loaded, Problem, type Tone } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { Table } from "./table.tsx";
import { useInsightsWords, useReportWords } from "./words.ts";

const MOST_SHOWN = 20;
const LONGEST_LESSON = 1000;

const tones: Record<DrillView["result"], Tone> = {
  pending: "warn",
  caught: "good",
  missed: "bad",
  expired: "neutral",
  withdrawn: "neutral",
};

export function Drills() {
  const w = useInsightsWords();
  const { isAdmin } = useMe();
  const drills = useLive("drills");
  const [planting, setPlanting] = useState(false);
  const turn = useChange((on: boolean) => call("switchDrills", { on }));
  const on = drills.data?.on;
  const tools = isAdmin && on !== undefined && (
    <div className="insight-tools">
      <Button look={on ? "quiet" : "plain"} onPress={() => turn.mutate(!on)}>
        {on ? w.turnOff : w.turnOn}
      </Button>
      {on && (
        <Button icon={Plus} onPress={() => setPlanting(true)}>
          {w.plant}
        </Button>
      )}
    </div>
  );
  return (
    <Card title={w.drills} lead={w.drillsLead} tools={tools}>
      <Problem error={turn.error} />
      <Loaded query={drills}>
        {({ items }) => (
          <>
            {!on && (
              <p>
                <strong>{w.drillsOff}</strong> {isAdmin && w.drillsOffHint}
              </p>
            )}
            {on && items.length === 0 && <p className="muted">{w.noDrills}</p>}
            {items.length > 0 && <Latest drills={items.slice(0, MOST_SHOWN)} />}
          </>
        )}
      </Loaded>
      {planting && <PlantDialog onClose={() => setPlanting(false)} />}
    </Card>
  );
}

function Latest({ drills }: { drills: DrillView[] }) {
  const w = useInsightsWords();
  const { names } = useReportWords();
  const format = useFormat();
  const rows = drills.map(({ id, tool, flaw, result, decidedBy, createdAt }) => ({
    key: id,
    name: (
      <Link href={`/actions/${id}`}>
        <Text>{tool}</Text>
      </Link>
    ),
    cells: [
      <Badge key="result" tone={tones[result]}>
        {w.results[result]}
      </Badge>,
      w.flaws[flaw],
      <Text key="by">{decidedBy ?? "–"}</Text>,
      format.time(createdAt),
    ],
  }));
  const headings = [names.tools, w.result, w.flaw, names.reviewers, w.planted];
  return <Table label={w.drills} headings={headings} rows={rows} />;
}

function PlantDialog({ onClose }: { onClose(): void }) {
  const w = useInsightsWords();
  const [flaw, setFlaw] = useState("");
  const [lesson, setLesson] = useState("");
  const flaws = (["amount", "recipient", "target"] as const).map(
    (each) => [each, w.flaws[each]] as const,
  );
  const input = { flaw: flaw || undefined, lesson: lesson.trim() || undefined };
  return (
    <FormDialog
      title={w.plant}
      submit={w.plant}
      onClose={onClose}
      send={() => call("plantDrill", input)}
    >
      <p className="muted">{w.plantHint}</p>
      <Select
        label={w.flaw}
        value={flaw}
        onChange={setFlaw}
        options={[["", w.anyFlaw], ...flaws]}
      />
      <Field
        label={w.lesson}
        hint={w.lessonHint}
        lines={2}
        maxLength={LONGEST_LESSON}
        value={lesson}
        onChange={setLesson}
      />
    </FormDialog>
  );
}
