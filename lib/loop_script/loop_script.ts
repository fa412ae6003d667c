import { InputError } from "../errors.ts";
import { shownPath } from "../files/shown_path.ts";
import { formatOf } from "../migrate/own_engine.ts";
import type { Span } from "./bash/mask/cursor.ts";
import { type Outline, outline, type ScriptComment, type Statement } from "./bash/outline.ts";
import { leadOf, lineStart } from "./patch/splice.ts";
import { findMarkers, LOOP_FORMAT, type Region, REGIONS } from "./regions.ts";

/** A loop.sh, understood: its regions and the symbols in them. */
export class LoopScript {
  /** The file's name, as messages give it. */
  readonly shown: string;
  readonly outline: Outline;
  readonly markers: Record<Region, ScriptComment>;
  readonly #definitions: Map<string | undefined, Statement[]>;

  constructor(readonly source: string, file: string) {
    this.shown = shownPath(file);
    this.outline = outline(source);
    this.markers = findMarkers(this.outline.comments, (state) => this.refusal(state));
    const format = formatOf(source.slice(this.markers.SETUP.from));
    if (format > LOOP_FORMAT) {
      throw this.refusal(
        `its format, ${format}, is newer than this riffloop's. Update riffloop.`,
      );
    }
    const definitions = this.outline.statements.filter((it) => defines(it, this.textOf(it)));
    this.#definitions = Map.groupBy(definitions, ({ name }) => name);
  }

  /** Where the part that belongs to the engine starts: at SETUP, or at the rule above it. */
  get engineStart(): number {
    const marker = lineStart(this.source, this.markers.SETUP.from);
    const above = this.outline.comments.find(({ to }) => to === marker - 1);
    return above && /^#\s*[═=]+\s*$/.test(above.text) ? lineStart(this.source, above.from) : marker;
  }

  /** One level of indent, as `verify()` has it. */
  get indent(): string {
    const first = this.need("verify", "VERIFY").body?.[0];
    return /^[ \t]+$/.exec(first ? leadOf(this.source, first.from) : "")?.[0] ?? "  ";
  }

  /** The top-level statements from the marker of `first` to the end of region `last`. */
  statementsIn(first: Region, last: Region = first): Statement[] {
    const next = REGIONS[REGIONS.indexOf(last) + 1];
    const [from, to] = [this.markers[first].from, next ? this.markers[next].from : Infinity];
    return this.outline.statements.filter((it) => it.from > from && it.from < to);
  }

  /** Every top-level definition of `name`, wherever it is. */
  definitionsOf(name: string): Statement[] {
    return this.#definitions.get(name) ?? [];
  }

  /** The definition of `name`, if any. Refuses one that an edit might miss or be overridden by. */
  find(name: string, region: Region): Statement | undefined {
    const [first, second] = this.definitionsOf(name);
    if (!first) return undefined;
    if (second) {
      throw this.refusal(`lines ${first.start} and ${second.start} both define ${name}. Keep one.`);
    }
    if (!this.statementsIn(region).includes(first)) {
      throw this.refusal(
        `line ${first.start} defines ${name} outside the "# ${region}" region. ` +
          `Move it below line ${this.markers[region].start}, or rename it.`,
      );
    }
    if (leadOf(this.source, first.from).trim()) {
      throw this.refusal(`${name} shares line ${first.start} with other code. Give it its own.`);
    }
    return first;
  }

  /** As `find`, for a symbol that every script has. */
  need(name: string, region: Region): Statement {
    const found = this.find(name, region);
    if (found) return found;
    throw this.refusal(
      `the "# ${region}" region, from line ${
        this.markers[region].start
      }, does not define ${name}. ` +
        "Put it back, outside any if or function.",
    );
  }

  /** The comments directly inside a function. */
  commentsIn({ from, to }: Statement): ScriptComment[] {
    return this.outline.comments.filter((comment) => comment.from > from && comment.from < to);
  }

  textOf({ from, to }: Span): string {
    return this.source.slice(from, to);
  }

  refusal(state: string): InputError {
    return new InputError(`Cannot use ${this.shown}: ${state}`);
  }
}

/** `PROTECTED_PATHS+=(docs/)` is a person's addition to a definition, not another one. */
export function defines({ kind, name }: Statement, text: string): boolean {
  return kind === "function" || (kind === "assignment" && /^[^=]*/.exec(text)![0].endsWith(name!));
}
