import { useState } from "react";
import { Card } from "../ui/page.tsx";
import { Text } from "../ui/text.tsx";

/** `colour` is a class that sets the current colour. A gap in `values` is a step with no calls. */
export type Series = { name: string; colour: string; values: (number | undefined)[] };

type Props = {
  title: string;
  kind: "bars" | "lines";
  times: string[];
  series: Series[];
  format: (value: number) => string;
};

const when = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
const timeLabel = (at: string | undefined) => at && when.format(new Date(at));
const height = 100;

/** The next even round number, so that the top and the middle of the axis are both whole. */
function axisTop(highest: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(highest / 3)));
  return Math.max(unit, Math.ceil(highest / unit) * unit);
}

const sumAt = (series: Series[], step: number) => series.reduce((sum, { values }) => sum + (values[step] ?? 0), 0);

export function Chart({ title, kind, times, series, format }: Props) {
  const [pointed, setPointed] = useState<number>();
  const steps = [...times.keys()];
  const peaks = kind === "bars" ? steps.map((step) => sumAt(series, step)) : series.flatMap(({ values }) => values);
  const highest = Math.max(0, ...peaks.map((peak) => peak ?? 0));
  const top = axisTop(highest);
  const y = (value: number) => height - (height * value) / top;

  function bars(index: number): string {
    const bar = (step: number) =>
      `M${step + 0.1} ${y(sumAt(series.slice(0, index), step))}V${y(sumAt(series.slice(0, index + 1), step))}h0.8V${y(sumAt(series.slice(0, index), step))}z`;
    return steps
      .filter((step) => series[index]?.values[step])
      .map(bar)
      .join("");
  }

  function line({ values }: Series): string {
    const point = (value: number | undefined, step: number) =>
      value === undefined ? "" : `${values[step - 1] === undefined ? "M" : "L"}${step + 0.5} ${y(value)}h0`;
    return values.map(point).join("");
  }

  return (
    <Card title={title} actions={<small className="muted">{pointed !== undefined && timeLabel(times[pointed])}</small>}>
      <div className="chart">
        <div className="axis-y">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <svg
          role="img"
          aria-label={`${title} over time, at most ${format(highest)}`}
          viewBox={`0 0 ${times.length} ${height}`}
          preserveAspectRatio="none"
          onPointerLeave={() => setPointed(undefined)}
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect();
            setPointed(Math.floor(((clientX - left) / width) * times.length));
          }}
        >
          <path className="grid" d={[0, height / 2, height].map((level) => `M0 ${level}H${times.length}`).join("")} />
          {pointed !== undefined && <rect className="pointed" x={pointed} width={1} height={height} />}
          {series.map((each, index) => (
            <path key={each.name} className={`${kind} ${each.colour}`} d={kind === "bars" ? bars(index) : line(each)} />
          ))}
        </svg>
        <div className="axis-x">
          <span>{timeLabel(times[0])}</span>
          <span>{timeLabel(times.at(-1))}</span>
        </div>
      </div>
      <ul className="legend">
        {series.length === 0 && <li className="muted">None in this period</li>}
        {series.map(({ name, colour, values }) => {
          const total = kind === "bars" ? values.reduce((sum = 0, value = 0) => sum + value, 0) : undefined;
          const shown = pointed === undefined ? total : values[pointed];
          return (
            <li key={name}>
              <i className={colour} />
              <Text>{name}</Text>
              {shown !== undefined && <strong>{format(shown)}</strong>}
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
