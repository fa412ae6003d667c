import type { Block } from "../../text/document.ts";
import { printable } from "../../text/printable.ts";
import { type Screen, toTerminal, wrap } from "../../text/terminal.ts";
import { print, type Stream } from "./print.ts";

const WIDEST = 100;

/** What a stream can show. A pipe gets 80 columns and no colour. */
export function screenOf(stream: Stream): Screen {
  const isTerminal = stream.isTerminal();
  const columns = (isTerminal ? Deno.consoleSize().columns : Number(Deno.env.get("COLUMNS"))) || 80;
  return { columns: Math.min(columns, WIDEST), color: isTerminal && !Deno.noColor };
}

/** Draws a document on a stream. */
export function draw(stream: Stream, blocks: Block[]): void {
  if (blocks.length > 0) print(stream, toTerminal(blocks, screenOf(stream)));
}

/** Prints an error, after its diff if it has one. Only a terminal gets it wrapped. */
export function complain(message: string, diff = ""): void {
  const { columns } = screenOf(Deno.stderr);
  const lines = printable(message).trimEnd().split("\n")
    .flatMap((line) =>
      Deno.stderr.isTerminal() && !line.startsWith(" ") ? wrap(line, columns) : line
    );
  print(Deno.stderr, `${printable(diff && `${diff}\n`)}${lines.join("\n")}\n`);
}
