// Numbers and times in words. Times are shown in the reader's own zone.

const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

const format = (options) => new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
const TIME = { hour: "2-digit", minute: "2-digit" };
const DATE = { day: "numeric", month: "short" };
export const formats = {
  time: format(TIME),
  date: format(DATE),
  month: format({ month: "short", year: "numeric" }),
  dateTime: format({ ...DATE, ...TIME }),
  year: format({ ...DATE, year: "numeric" }),
  full: format({ ...DATE, ...TIME, year: "numeric" }),
};

export const number = (value) => value.toLocaleString();
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const fullTime = (time) => formats.full.format(new Date(time));

/** Nothing, where the times are null because the articles have no dates. */
export const period = (from, to) => from && formats.full.formatRange(new Date(from), new Date(to));

/** A time, with only as much of its date as differs from the stream's clock. */
export function shortTime(time, clock) {
  const [date, now] = [new Date(time), new Date(clock ?? Date.now())];
  if (date.toDateString() === now.toDateString()) return formats.time.format(date);
  return (date.getFullYear() === now.getFullYear() ? formats.dateTime : formats.year).format(date);
}

export function duration(milliseconds) {
  if (milliseconds >= 2 * DAY) return count(Math.round(milliseconds / DAY), "day");
  if (milliseconds >= HOUR) return count(Math.round(milliseconds / HOUR), "hour");
  return count(Math.round(milliseconds / 60_000), "minute");
}
