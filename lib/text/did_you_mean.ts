/** ` Did you mean "x"?` for the known word nearest to a slip of the fingers, or nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  let best = { word: "", edits: Math.min(3, Math.floor(typed.length / 3) + 1) + 1 };
  for (const word of known) {
    if (Math.abs(word.length - typed.length) >= best.edits) continue;
    const edits = editDistance(typed.toLowerCase(), word.toLowerCase());
    if (edits < best.edits) best = { word, edits };
  }
  return best.word && ` Did you mean "${best.word}"?`;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let line = 0; line < from.length; line++) {
    const row = [line + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = above[column]! + (from[line] === to[column] ? 0 : 1);
      row.push(Math.min(replace, above[column + 1]! + 1, row[column]! + 1));
    }
    above = row;
  }
  return above[to.length]!;
}
