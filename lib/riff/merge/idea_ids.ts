import type { IdeaSet, WrittenIdea } from "../round/round_files.ts";
import type { Mode } from "../terms.ts";

/** A set in which every idea has an id. */
export type SetWithIds = Omit<IdeaSet, "ideas"> & { ideas: (WrittenIdea & { id: string })[] };

/** The ids that a session has handed out before. */
export interface Remembered {
  used: ReadonlySet<string>;
  idOf(engine: string, idea: WrittenIdea): string | undefined;
}

/** Hands out ids of the form `{engine}-{mode}-{nn}`. */
export class IdeaIds {
  readonly #taken = new Set<string>();
  readonly #highest = new Map<string, number>();

  /** Numbering carries on from the `earlier` ideas, and steps over any id that was ever used. */
  constructor(earlier: readonly { id: string }[], private readonly memory?: Remembered) {
    for (const { id } of earlier) this.#claim(id);
  }

  /** Each idea keeps its id, unless it has none or that one is taken. Then it gets the next. */
  assign(sets: readonly IdeaSet[]): SetWithIds[] {
    const all = sets.flatMap(({ engine, ideas }) =>
      ideas.map((idea) => ({
        engine,
        mode: idea.mode,
        id: idea.id ?? this.memory?.idOf(engine, idea),
      }))
    );
    // Of two ideas with one id, it goes to the one whose engine it names.
    const owners = all.filter(({ engine, id }) => id?.startsWith(`${engine}-`));
    const keeps = new Set(
      [...new Set([...owners, ...all])].filter(({ id }) => id && this.#claim(id)),
    );
    const ids = all.map((it) => keeps.has(it) ? it.id! : this.#next(it.engine, it.mode)).values();
    return sets.map((set) => ({
      ...set,
      ideas: set.ideas.map(({ id: _, ...idea }) => ({ id: ids.next().value!, ...idea })),
    }));
  }

  #claim(id: string): boolean {
    if (this.#taken.has(id.toLowerCase())) return false;
    this.#taken.add(id.toLowerCase());
    const [, stem = "", number = 0] = /^(.*)-(\d{1,6})$/.exec(id.toLowerCase()) ?? [];
    this.#highest.set(stem, Math.max(this.#highest.get(stem) ?? 0, Number(number)));
    return true;
  }

  #next(engine: string, mode: Mode): string {
    const stem = `${engine}-${mode}`;
    for (let number = (this.#highest.get(stem.toLowerCase()) ?? 0) + 1;; number++) {
      const id = `${stem}-${String(number).padStart(2, "0")}`;
      if (!this.memory?.used.has(id) && this.#claim(id)) return id;
    }
  }
}
