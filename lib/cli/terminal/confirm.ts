// What is shown and asked before a loop starts.
import type { Confirm } from "../../project/github/trust.ts";
import { type Block, paragraph } from "../../text/document.ts";
import type { Invocation, Output } from "../command.ts";
import { print, streamOf } from "./print.ts";
import { draw } from "./screen.ts";

/** Draws what comes before a command's result. */
export function drawAhead(invocation: Invocation, blocks: Block[]): void {
  draw(streamOf(invocation), blocks);
  print(streamOf(invocation), "\n");
}

/** Asks whether to start. If the answer is no, or there is nobody to ask, it returns the command's output. */
export async function unlessAgreed(
  invocation: Invocation,
  shown: object,
): Promise<Output | undefined> {
  const { has, interactive } = invocation;
  if (has("yes") || (interactive && await ask("Start?", true))) return undefined;
  return {
    json: { started: false, ...shown },
    blocks: [
      paragraph(`Nothing has been changed.${interactive ? "" : " To go ahead, add --yes."}`),
    ],
    exitCode: 3,
  };
}

/**
 * Asks whether the agent may see text from someone without write access. Undefined if nobody is
 * there to read it, as under `--yes`.
 */
export function confirmerFor(invocation: Invocation): Confirm | undefined {
  if (!invocation.interactive || invocation.has("yes")) return undefined;
  return ({ author, what, text }) => {
    const who = `${author || "Someone"} is not known to have write access, and wrote in ${what}:`;
    drawAhead(invocation, [paragraph(who), { quote: text }]);
    return ask("Give that to the agent?", false);
  };
}

async function ask(question: string, usual: boolean): Promise<boolean> {
  return await (await import("./ask.ts")).askYes(question, usual);
}
