// What an interview of format 1 or 2 left in a script: checks in other code, and fingerprints that
// hold no keys.

/** With more tries, a wrong list might have the right hash by chance. */
const MOST_TRIES = 2000;

const TAIL = '"$(tail -n 20 <<<"$out")"';

/** The line with which a gate of format 2 printed its gaps. */
export const OLDER_REPORT = `printf '%s\\n' "$OBJECTIVE_GAP"`;

/** How a command check was written. `fault` is the code that adds its message, less the last `)`. */
export function olderCommandCodes(run: string, fault: string): string[][] {
  const logged = '| tee -a /dev/stderr | tail -n 20; exit "${PIPESTATUS[0]}"';
  return [
    [`out=$(${run} 2>&1 </dev/null) || ${fault} ${TAIL})`],
    [`out=$(${run} 2>&1 </dev/null ${logged}) || ${fault} "$out")`],
  ];
}

/** How a syntax check was written, given today's code for it. */
export function olderSyntaxCodes(code: string[]): string[][] {
  const tailed = code.map((line) => line.replace(/"\$out"\)$/, () => `${TAIL})`));
  return [tailed, tailed.slice(1, 3)];
}

interface Candidates<Item> {
  count: number;
  /** The item that the pieces [from, to) make, if they make one. */
  itemAt(from: number, to: number): Item | undefined;
}

/** The list that some pieces held before a person added to them, if its hash shows which that was. */
export function originalAmong<Item>(
  { count, itemAt }: Candidates<Item>,
  isOriginal: (items: Item[]) => boolean,
): Item[] | undefined {
  let tries = 0;
  // Each piece that is left out is a change. So is one that joins the last, though it could stand alone.
  function search(at: number, items: Item[], changes: number): Item[] | undefined {
    if (changes > count - at || tries > MOST_TRIES) return undefined;
    if (at === count) return tries++, isOriginal(items) ? items : undefined;
    tries += 1 / count;
    for (let [to, left] = [at + 1, changes]; to <= count && left >= 0; to++) {
      const item = itemAt(at, to);
      const found = item !== undefined && search(to, [...items, item], left);
      if (found) return found;
      if (to < count && itemAt(to, to + 1) !== undefined) left--;
    }
    return changes > 0 ? search(at + 1, items, changes - 1) : undefined;
  }
  for (let changes = 0; changes < count; changes++) {
    const found = search(0, [], changes);
    if (found) return found;
  }
}
