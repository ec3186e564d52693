// Charts. Shapes are SVG stretched to their box, and labels are HTML, so that they stay sharp.

import { instant, wall, wholeDays } from "../calendar.js";
import { h, svg } from "../dom.js";
import { count, DAY, formats, percent } from "../format.js";

const HEIGHT = 100;
const HOUR = DAY / 24;
const TICK_STEPS = [1 / 60, 1 / 12, 1 / 4, 1, 2, 3, 6, 12, 24, 48, 96, 168, 336].map(
  (hours) => hours * HOUR,
);
const MOST_TICKS = 8;

const canvas = (name, width, ...shapes) =>
  svg(
    name,
    { viewBox: `0 0 ${width} ${HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    shapes,
  );

/** Spread each count over its neighbours, so that single articles read as a rise and a fall. */
export function smooth(counts) {
  const weights = [1, 4, 9, 12, 9, 4, 1];
  return counts.map((_, at) => {
    const near = weights
      .map((weight, offset) => [weight, counts[at + offset - 3]])
      .filter(([, n]) => n >= 0);
    return (
      near.reduce((sum, [weight, n]) => sum + weight * n, 0) /
      near.reduce((sum, [weight]) => sum + weight, 0)
    );
  });
}

export function area(values, peak = Math.max(...values)) {
  const y = (value) => (HEIGHT - (peak ? (0.94 * HEIGHT * value) / peak : 0)).toFixed(1);
  const line = values.map((value, x) => `${x},${y(value)}`);
  // The outline is drawn only where there is something under it.
  const stroke = line.map((point, x) => (x && (values[x] || values[x - 1]) ? "L" : "M") + point);
  return canvas(
    "svg.area",
    values.length - 1,
    svg("path.fill", { d: `M0,${HEIGHT}L${line.join("L")}V${HEIGHT}Z` }),
    svg("path.line", { d: stroke.join("") }),
  );
}

function columns(counts, since, until) {
  const peak = Math.max(...counts);
  const column = (articles, x) => {
    const height = (HEIGHT * articles) / peak;
    const start = wall(since + ((until - since) * x) / counts.length);
    const at = formats[wholeDays() ? "year" : "full"].format(start);
    const title = svg("title", null, `${count(articles, "article")} from ${at}`);
    return (
      articles > 0 && svg("rect", { x: x + 0.1, y: HEIGHT - height, width: 0.8, height }, title)
    );
  };
  return canvas("svg.columns", counts.length, counts.map(column));
}

/** Round times between two others, each with its place from 0 to 1. */
export function ticks(since, until) {
  const span = until - since;
  const step = TICK_STEPS.find((each) => span / each <= MOST_TICKS);
  const date = wall(since);
  date.setHours(0, 0, 0, 0);
  if (!step) date.setDate(1);
  const found = [];
  for (let time; (time = instant(date)) <= until;) {
    const isMidnight = date.getHours() + date.getMinutes() === 0;
    const format = step ? (isMidnight ? formats.date : formats.time) : formats.month;
    if (time >= since) found.push({ place: (time - since) / span, label: format.format(date) });
    if (!step) date.setMonth(date.getMonth() + Math.ceil(span / (30 * DAY) / MOST_TICKS));
    else if (step >= DAY) date.setDate(date.getDate() + step / DAY);
    else date.setTime(date.getTime() + step);
  }
  return found;
}

export function axis(since, until) {
  const label = ({ place, label }) => h("span", { "--at": place }, label);
  const inside = ticks(since, until).filter(({ place }) => place > 0.03 && place < 0.97);
  return h("div.axis", { "aria-hidden": "true" }, inside.map(label));
}

export function grid(since, until) {
  const rule = ({ place }) => svg("line", { x1: place, x2: place, y1: 0, y2: HEIGHT });
  return canvas("svg.grid", 1, ticks(since, until).map(rule));
}

/** The articles of a topic or a storyline over its life, if that is long enough to show. */
export function activity({ activity: counts, size, first_at: first, last_at: last }) {
  const [since, until] = [Date.parse(first), Date.parse(last)];
  if (size < 3 || !first || until - since < 60_000 || !counts.some(Boolean)) return null;
  return h(
    "figure.activity",
    { "aria-label": "Articles over time" },
    columns(counts, since, until),
    axis(since, until),
  );
}

/** Where a topic's period lies in its storyline's. */
export function stretch(topic, storyline) {
  const [first, last] = [Date.parse(storyline.first_at), Date.parse(storyline.last_at)];
  const place = (at) => Math.min(Math.max((Date.parse(at) - first) / (last - first || 1), 0), 1);
  const ends = { "--from": place(topic.first_at), "--to": place(topic.last_at) };
  return topic.first_at && storyline.first_at && h("span.stretch", ends);
}

/** Rows of `{ label, share, figure, colour }`, with a bar for each share from 0 to 1. */
export function bars(rows) {
  const row = ({ label, share, figure = percent(share), colour }) =>
    h(
      "li",
      { "--share": share, "--colour": colour },
      h("bdi", null, label),
      h("span.bar"),
      h("b", null, figure),
    );
  return h("ul.bars", null, rows.map(row));
}
