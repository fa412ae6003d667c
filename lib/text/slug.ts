import { fingerprint } from "./fingerprint.ts";

const LONGEST_SLUG = 28;

/** A title as part of a name. ASCII only, as systems disagree on how to store other letters. */
export function slug(title: string): string {
  const words = title.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase().match(
    /[a-z0-9]+/g,
  );
  if (!words) return fingerprint(title).slice(0, 6);
  const whole = words.join("-");
  if (whole.length <= LONGEST_SLUG) return whole;
  const lastGap = whole.lastIndexOf("-", LONGEST_SLUG);
  return whole.slice(0, lastGap > 0 ? lastGap : LONGEST_SLUG);
}
