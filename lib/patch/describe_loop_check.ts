import { type Block, heading, paragraph } from "../text/document.ts";
import { counted } from "../text/phrases.ts";
import type { LoopCheck } from "./check_loop.ts";

/** The result of `loop check`, for a person. */
export function describeLoopCheck(
  { file, sound, problems, warnings, gates = [] }: LoopCheck,
): Block[] {
  return [
    paragraph(
      { strong: file },
      sound ? " is sound." : ` has ${counted(problems.length, "problem")}:`,
    ),
    ...sound ? [] : [{ list: problems }],
    ...warnings.length > 0 ? [heading(3, "Warnings"), { list: warnings }] : [],
    ...gates.flatMap(({ gate, passed, feedback }) => [
      heading(3, `${gate}() ${passed ? "passes" : "fails"}`),
      ...feedback ? [{ verbatim: feedback }] : [],
    ]),
  ];
}
