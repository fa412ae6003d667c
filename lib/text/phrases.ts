/** "1 idea", "2 ideas". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

/** "a, b, c", or the first few and "and 3 more". */
export function listed(items: string[], most = 8): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** Text with each run of white space, line ends included, as one space. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** Text with no white space at all, for comparing. */
export function squashed(text: string): string {
  return text.normalize().replace(/\s+/g, "");
}

/** The first line of a text. */
export function firstLine(text: string): string {
  return text.split("\n", 1)[0]!.trim();
}

/** Lines of text as one, with semicolons between them. */
export function joinedLines(text: string): string {
  return oneLine(text.trim().replace(/\.?\n+/g, "; "));
}

/** At most `length` characters of `text`, with an ellipsis where some were cut. */
export function clipped(text: string, length: number): string {
  if (text.length <= length) return text;
  return text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "").trimEnd() + "…";
}

/** "0.4 s", "12 s", "3 min 5 s", "2 h 10 min". */
export function duration(milliseconds: number): string {
  if (milliseconds < 9950) return `${(milliseconds / 1000).toFixed(1)} s`;
  const seconds = Math.round(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return minutes > 0 ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
}

/** "5 min", "3 h" or "12 d": the time since one in ISO 8601. */
export function timeSince(time: string): string {
  const minutes = Math.max(Math.floor((Date.now() - Date.parse(time)) / 60_000), 0);
  const hours = Math.floor(minutes / 60);
  return hours >= 48 ? `${Math.floor(hours / 24)} d` : hours > 0 ? `${hours} h` : `${minutes} min`;
}

/** "$1.25", with more digits for sums that would round to nothing. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.1 ? 4 : 2)}`;
}

/** The start of a commit's hash, which is what a person is shown. */
export function shortCommit(commit: string): string {
  return commit.slice(0, 7);
}

/** A word as it must be typed in a shell to stay one literal word. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
