// Uses a session's page as a reviewer would, and says what could be seen after each move.
// Usage: reviewer.cjs CHROMIUM PAGE ANCHOR TEXT...
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

(async () => {
  const [executablePath, file, anchor, ...texts] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath });
  const url = pathToFileURL(file).href;
  const views = [];
  for (const width of [390, 1280]) {
    // Those of the texts that are in the window, and in no closed fold.
    const after = async (fragment, move) => {
      const page = await browser.newPage({ viewport: { width, height: 900 } });
      await page.goto(url + fragment);
      await move?.(page);
      const seen = await page.evaluate(async (texts) => {
        await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
        const isSeen = (block) => {
          const { top, bottom } = block.getBoundingClientRect();
          return block.checkVisibility() && top >= 0 && bottom <= innerHeight;
        };
        const blocks = [...document.querySelectorAll("pre")].filter(isSeen);
        return texts.filter((text) => blocks.some((block) => block.textContent.includes(text)));
      }, texts);
      await page.close();
      return seen;
    };
    views.push({
      at_first: await after(""),
      verdict: await after("", (page) => page.locator(".verdict a[href]").click()),
      file: await after("", (page) => page.locator(".outcome li:has(code:text('cart.py')) a").click()),
      keyboard: await after("", async (page) => {
        await page.locator(".run > summary").first().press("Enter");
        await page.keyboard.press("Tab");
        await page.keyboard.press("Enter");
      }),
      link: await after(`#${anchor}`),
      failures: await after("", (page) => page.getByRole("link", { name: "1 failed" }).click()),
    });
  }
  console.log(JSON.stringify(views));
  await browser.close();
})();
