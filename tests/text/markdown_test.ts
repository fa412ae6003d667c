import * as fc from "fast-check";
import { marked } from "marked";
import { toMarkdown } from "../../lib/text/markdown.ts";
import { assert, describe, it } from "../support/testing.ts";

const PIECES = [
  ..."|`*_[]()<>#-=+~\\&:!$ \n\t".split(""),
  ...[
    "```",
    "~~~",
    "---",
    " **a",
    "** ",
    "<h1>",
    "https://a.example/",
    "<i a=b>",
    "<script>",
    "<!--",
    "1. ",
    "    ",
    "![a](b)",
    "a",
    "한",
    "\x1b[2J",
  ],
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 14 }).map((it) => it.join(""));
const tagsIn = (blocks) =>
  [
    ...marked.parse(toMarkdown(blocks)).replace(/<a href="https:\/\/a\.[^"]*">/g, "").matchAll(
      /<(\w+|!)/g,
    ),
  ].map((match) => match[1]);
const check = (property) => fc.assert(fc.property(hostile, property), { seed: 7, numRuns: 3000 });

describe("toMarkdown", () => {
  it("keeps any text inside its own table cell", async () => {
    await check((text) => {
      const table = [["a", "b"], [text, { code: `x${text}` }], ["c", "last"]];
      const html = marked.parse(toMarkdown([{ table }]));
      assert.equal(html.match(/<td>/g).length, 4);
      assert.match(html, /<td>(<code>)?x.*<\/td>\n<\/tr>\n<tr>\n<td>c<\/td>\n<td>last</);
    });
  });

  it("lets no text in a heading, a paragraph or a list become markup", async () => {
    await check((text) => {
      const blocks = [{ heading: `x${text}`, level: 2 }, { paragraph: text }, { list: [text] }];
      const tags = tagsIn(blocks).filter((tag) => tag !== "code" && tag !== "p");
      assert.deepEqual(tags, ["h2", "ul", "li"]);
    });
  });

  it("lets a quote hold only paragraphs, lists, bold and code, and never leak", async () => {
    await check((quote) => {
      const blocks = [{ quote }, { heading: "Next", level: 2 }];
      const tags = tagsIn(blocks).filter((tag) => !/^(p|ul|ol|li|pre|code|strong)$/.test(tag));
      assert.deepEqual(tags, ["blockquote", "h2"]);
    });
  });

  it("shows a model's markup as the characters that it wrote", () => {
    const html = marked.parse(toMarkdown([{ paragraph: "# <b>a</b> *b* [c](d) a_b `x<y` &amp;" }]));
    assert.equal(
      html,
      "<p># &lt;b&gt;a&lt;/b&gt; *b* [c](d) a_b <code>x&lt;y</code> &amp;amp;</p>\n",
    );
  });

  it("keeps a quote's bold words, and the language of its code", () => {
    const quote = "**Yes:** see `a **b** c`\n- **One** way\n```ts\nx\n```\n```mermaid\ny";
    assert.equal(
      toMarkdown([{ quote }]),
      "> \\*\\*Yes:\\*\\* see `a **b** c`\n> - **One** way\n> ```ts\n> x\n> ```\n> ```\n> y\n> ```\n",
    );
  });

  it("fences verbatim text with more backticks than it holds", () => {
    assert.equal(toMarkdown([{ verbatim: "```\nx", language: "sh" }]), "````sh\n```\nx\n````\n");
  });
});
