import type { View } from "../session/built_in_flow.ts";
import { describeFailure } from "../session/report.ts";
import { type Block, heading, type Line, paragraph } from "../text/document.ts";
import { counted } from "../text/phrases.ts";
import { citationLines } from "./evidence/citation.ts";
import { type Conclusion, findIdea, type Riff, type TaggedIdea } from "./riff.ts";
import { anchorOf, section } from "./round/describe_round.ts";

/** A conclusion, with what to do and why before all else. */
export function describeConclusion(conclusion: Conclusion, riff: Riff, view: View = {}): Block[] {
  return [...describeRecommendation(conclusion), ...describeReasons(conclusion, riff, view)];
}

/** What to do, and any cause to doubt it that riffloop knows of. */
export function describeRecommendation(conclusion: Conclusion): Block[] {
  const doubts = doubtsOn(conclusion).map((doubt) => paragraph({ strong: doubt, tone: "warn" }));
  return [{ quote: conclusion.recommendation }, ...doubts];
}

/** What a person should know before they act on a conclusion. */
export function doubtsOn({ citations = [], challenge }: Conclusion): string[] {
  const missing = citations.filter(({ found }) => !found).length;
  return [
    missing > 0 &&
    `The conclusion has ${counted(missing, "citation")} that riffloop could not find.`,
    challenge?.failure &&
    (challenge.objection
      ? "The objection to this conclusion has not been answered."
      : "The challenge failed, so nobody has attacked this conclusion."),
    ...(challenge?.dropped ?? []).map((it) =>
      `The challenge dropped or reworded this constraint: ${it}`
    ),
  ].flatMap((doubt) => doubt || []);
}

/** All of a conclusion but its recommendation. */
export function describeReasons(conclusion: Conclusion, riff: Riff, view: View): Block[] {
  const { why, objective, dissent, would_change_it, ideas, citations } = conclusion;
  const listed = (title: string, list: Line[]): Block[] =>
    section(title, list.length > 0 ? [{ list }] : []);
  return [
    ...said("Why:", why),
    ...said("The case against:", dissent),
    ...said("What would change it:", would_change_it),
    ...said("Done when:", objective),
    ...describeChallenge(conclusion, view),
    ...listed("Next steps", conclusion.next_steps),
    ...listed("Constraints", conclusion.constraints),
    ...listed("What it cites", citationLines(citations, view)),
    ...listed("The ideas that it rests on", ideas.map((id) => ideaLine(findIdea(riff, id)!))),
  ];
}

function describeChallenge({ challenge, engine: author }: Conclusion, view: View): Block[] {
  if (!challenge) return [];
  const { engine, objection, citations, one_model, outcome, response, before, failure } = challenge;
  const who = engine === author ? `Another seat of ${engine}` : engine;
  return [
    heading(3, "The challenge"),
    ...objection ? [paragraph({ strong: `${who} objected` }), { quote: objection }] : [],
    { list: citationLines(citations, view) },
    ...response
      ? [paragraph({ strong: `${author} ${outcome} its conclusion` }), { quote: response }]
      : [],
    ...said("Before that, it had recommended:", before),
    ...one_model
      ? [
        paragraph({
          quiet: `One model, ${one_model}, took both sides, so this is no second opinion.`,
        }),
      ]
      : [],
    ...failure ? describeFailure(failure) : [],
  ];
}

function said(label: string, text?: string): Block[] {
  return text ? [paragraph({ strong: label }, ` ${text}`)] : [];
}

/** An idea on one line. On a page, its id leads to its card. */
export function ideaLine({ id, tag, idea_text }: TaggedIdea): Line {
  return [`${idea_text} `, { code: id, to: `#${anchorOf(id)}` }, " ", { code: tag }];
}
