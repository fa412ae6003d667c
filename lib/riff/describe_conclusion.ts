import { type Block, type Line, paragraph } from "../text/document.ts";
import { type Conclusion, findIdea, type Riff, type TaggedIdea } from "./riff.ts";
import { section } from "./round/describe_round.ts";

/** A conclusion, with what to do and why before all else. */
export function describeConclusion(conclusion: Conclusion, riff: Riff): Block[] {
  const { recommendation, why, objective, dissent, would_change_it } = conclusion;
  const said = (label: string, text?: string): Block[] =>
    text ? [paragraph({ strong: label }, ` ${text}`)] : [];
  const listed = (title: string, list: Line[]): Block[] =>
    section(title, list.length > 0 ? [{ list }] : []);
  return [
    { quote: recommendation },
    ...said("Why:", why),
    ...said("The case against:", dissent),
    ...said("What would change it:", would_change_it),
    ...said("Done when:", objective),
    ...listed("Next steps", conclusion.next_steps),
    ...listed("Constraints", conclusion.constraints),
    ...listed(
      "The ideas that it rests on",
      conclusion.ideas.map((id) => ideaLine(findIdea(riff, id)!)),
    ),
  ];
}

/** An idea on one line. */
export function ideaLine({ id, tag, idea_text }: TaggedIdea): Line {
  return [{ code: id }, " ", { code: tag }, ` ${idea_text}`];
}
