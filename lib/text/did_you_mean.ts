import { closestMatch } from "npm:leven@4.1.0";

/** ` Did you mean "x"?` for the known word nearest to a slip of the fingers, or nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  const lowerCase = known.map((word) => word.toLowerCase());
  const maxDistance = Math.min(3, Math.floor(typed.length / 3) + 1);
  const nearest = closestMatch(typed.toLowerCase(), lowerCase, { maxDistance });
  return nearest ? ` Did you mean "${known[lowerCase.indexOf(nearest)]}"?` : "";
}
