import { useState } from "react";
import type { Figures, Section } from "../../../src/oversight/report/figures.ts";
import { Select } from "../ui/controls.tsx";
import { Card } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";
import { Shares } from "./charts.tsx";
import { Table } from "./table.tsx";
import { useInsightsWords } from "./words.ts";

/** A session sees one tenant, whose row would only repeat the totals. */
const groupings = ["tools", "classes", "queues"] as const;

export function Breakdown({ figures }: { figures: Figures }) {
  const w = useInsightsWords();
  const { words } = figures;
  const [section, setSection] = useState<Section>("tools");
  const options = groupings.map((each) => [each, words.sections[each]] as const);
  const choice = (
    <Select<Section>
      bare
      label={w.breakdown}
      value={section}
      onChange={setSection}
      options={options}
    />
  );
  return (
    <>
      <Card title={w.breakdown} tools={choice}>
        <Rows figures={figures} section={section} />
      </Card>
      {figures.table("reviewers").rows.length > 0 && (
        <Card title={words.sections.reviewers}>
          <Rows figures={figures} section="reviewers" />
        </Card>
      )}
    </>
  );
}

function Rows({ figures, section }: { figures: Figures; section: Section }) {
  const { title, name, headings, rows } = figures.table(section);
  if (rows.length === 0) return <p className="muted">{figures.words.nothing}</p>;
  const lines = rows.map((row) => ({
    key: row.name,
    name: (
      <>
        <Text>{row.name}</Text>
        {row.rates && <Shares rates={row.rates} />}
      </>
    ),
    cells: row.cells,
  }));
  return <Table numeric label={title} headings={[name, ...headings]} rows={lines} />;
}
