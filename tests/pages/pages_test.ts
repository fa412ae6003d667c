// Opens each kind of page in Chromium. Set SCREENSHOTS to a folder to keep pictures of them.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { findProgram } from "../../lib/process/find_program.ts";
import { scratch } from "../support/scratch.ts";
import { assert, describe, it } from "../support/testing.ts";
import { HOSTILE, PAGES } from "./runs.ts";

const VIEWS = {
  phone: { width: 320, colorScheme: "light" },
  light: { width: 1100, colorScheme: "light" },
  dark: { width: 1100, colorScheme: "dark" },
  print: { width: 720, colorScheme: "dark", media: "print" },
};

// The browser can resolve no name, so not even its own errands leave the machine.
const FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"];

/** Runs in the page. */
function inspect() {
  for (const fold of document.querySelectorAll("details")) fold.open = true;
  const edge = document.documentElement.clientWidth;
  const brightness = (color) => color.match(/\d+/g).slice(0, 3).reduce((sum, n) => sum + +n, 0) / 3;
  return {
    overflowing: [...document.querySelectorAll("body *:not(.track *)")]
      .filter((it) => it.getBoundingClientRect().right > edge + 1).map((it) => it.tagName),
    scrolls: document.documentElement.scrollWidth > edge,
    foreign: document.querySelectorAll("script, img, b, iframe").length,
    astray: [...document.links].map((it) => it.getAttribute("href")).filter((to) =>
      to.startsWith("#") ? !document.getElementById(to.slice(1)) : !to.startsWith("sessions/s/")
    ),
    links: document.links.length,
    isDark: brightness(getComputedStyle(document.querySelector("section")).backgroundColor) < 128,
    text: document.body.textContent,
    diffs: document.querySelectorAll(".diff").length,
    cards: document.querySelectorAll(".cards > *").length,
    bars: document.querySelectorAll(".track .call").length,
  };
}

const EXPECTED = {
  done: ({ text, diffs, bars }) => {
    assert.deepEqual([diffs, bars], [5, 5]);
    assert.match(
      text,
      /Done: your own[^]*offsets with seconds[^]*Lane 3[^]*\+It parses ISO dates/,
    );
  },
  failed: ({ text }) => {
    assert.match(text, /^\s*Not done\. Stalled/);
    for (const start of ["T1 ", "+", "on T1: "]) assert.ok(text.includes(start + HOSTILE), start);
  },
  judged: ({ text }) => {
    assert.match(text, /^\s*Finished, but you must judge the changes to tests\/expected/);
    for (const start of ["message # ", "+"]) assert.ok(text.includes(start + HOSTILE), start);
  },
  large: ({ diffs, bars }) => assert.deepEqual([diffs, bars], [200, 201]),
  riff: ({ text, cards, links }) => {
    assert.match(
      text,
      /^\s*.*\s+Recommendation\s+Cache the build\.[^]*Date.*Engines.*n\.md[^]*objected[^]*by mode and engine[^]*You replied/,
    );
    assert.deepEqual([text.includes(`Why: ${HOSTILE}`), cards], [true, 36 + 12]);
    assert.ok(links > cards);
  },
  rally: ({ text }) =>
    assert.ok(text.replace(/\s+/g, " ").startsWith(` Retries Takeaway ${HOSTILE} Date`), text),
};

describe("a page, in Chromium", () => {
  for (const [name, make] of Object.entries(PAGES)) {
    it(`asks for nothing, keeps text as text, and fits every screen: ${name}`, async () => {
      using folder = scratch({ "page.html": await make() });
      const url = pathToFileURL(folder.path("page.html")).href;
      await using browser = await chromium.launch({
        executablePath: findProgram("chromium"),
        args: FLAGS,
      });
      for (const [view, { width, ...media }] of Object.entries(VIEWS)) {
        const page = await browser.newPage({ viewport: { width, height: 800 } });
        const seen = [];
        page.on("request", (request) => seen.push(request.url()));
        page.on("console", (message) => seen.push(message.text()));
        page.on("pageerror", (error) => seen.push(error.message));
        await page.emulateMedia(media);
        await page.goto(url);
        const found = await page.evaluate(inspect);
        const pictures = Deno.env.get("SCREENSHOTS");
        const clip = { x: 0, y: 0, width, height: 2600 };
        if (pictures) {
          await page.screenshot({
            path: join(pictures, `${name}-${view}.png`),
            fullPage: true,
            clip,
          });
        }

        const { overflowing, scrolls, foreign, astray, isDark } = found;
        assert.deepEqual(
          { view, seen, overflowing, scrolls, foreign, astray, isDark },
          {
            view,
            seen: [url],
            overflowing: [],
            scrolls: false,
            foreign: 0,
            astray: [],
            isDark: view === "dark",
          },
        );
        EXPECTED[name](found);
      }
    });
  }
});
