// A one-line editor takes each line end of a paste for Enter, and the rest would answer later questions.
import process from "node:process";
import { PassThrough } from "node:stream";
import { print, type Stream } from "./print.ts";

const [PASTE_START, PASTE_END] = ["\x1b[200~", "\x1b[201~"];
const [MARK_PASTES, STOP_MARKING] = ["\x1b[?2004h", "\x1b[?2004l"];
const [LINE_END, TAB] = ["⏎", "⇥"];

/** An invisible mark that follows a ⏎ or ⇥ which was in the text itself, so that it is not unfolded. */
const LITERAL = "\ufe0e";

/** Text as it stands in a one-line editor, with a sign for each line end and tab. */
export function folded(text: string): string {
  return text.replace(/[⏎⇥]/g, `$&${LITERAL}`).replace(/\r\n?|\n/g, LINE_END).replaceAll("\t", TAB);
}

/** The text that `folded` stands for. */
export function unfolded(text: string): string {
  return text.replace(
    new RegExp(`([⏎⇥])(${LITERAL})?`, "g"),
    (_, sign, isLiteral) => isLiteral ? sign : sign === TAB ? "\t" : "\n",
  );
}

/** Standard input for one question, with whatever is pasted folded into one line. */
export class PastingInput extends PassThrough implements Disposable {
  readonly isTTY = true;
  readonly #decoder = new TextDecoder();
  #isPasting = false;

  /** `onKeys` sees all that is typed and not pasted, and may put other keys in its place. */
  constructor(
    private readonly screen: Stream = Deno.stdout,
    private readonly onKeys = (keys: string): string => keys,
  ) {
    super();
    print(screen, MARK_PASTES);
    process.stdin.on("data", this.#pass).resume();
  }

  setRawMode(isRaw: boolean): void {
    process.stdin.setRawMode(isRaw);
  }

  [Symbol.dispose](): void {
    process.stdin.off("data", this.#pass).pause();
    print(this.screen, STOP_MARKING);
  }

  readonly #pass = (bytes: Uint8Array): void => {
    const text = this.#decoder.decode(bytes, { stream: true });
    // Not every terminal marks a paste. But nobody types Enter and more words in one instant.
    const isUnmarked = !text.includes(PASTE_END) && /[\r\n]\s*[^\s\p{Cc}]/u.test(text);
    for (const piece of text.split(new RegExp(`(\x1b\\[20[01]~)`))) {
      if (piece === PASTE_START || piece === PASTE_END) this.#isPasting = piece === PASTE_START;
      else if (piece) {
        this.write(this.#isPasting || isUnmarked ? folded(piece) : this.onKeys(piece));
      }
    }
  };
}
