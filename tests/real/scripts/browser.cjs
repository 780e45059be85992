// Opens a page at two widths, light and dark, with every fold open, and describes each view.
// Usage: browser.cjs CHROMIUM PAGE [FOLDER_FOR_SCREENSHOTS]
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

(async () => {
  const [executablePath, file, screenshots] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath });
  const url = pathToFileURL(file).href;
  const views = [];
  for (const width of [390, 1280]) {
    for (const colorScheme of ["light", "dark"]) {
      const page = await browser.newPage({ viewport: { width, height: 900 }, colorScheme });
      const requests = [];
      const stem = `${screenshots}/${width}-${colorScheme}`;
      page.on("request", (request) => request.url() !== url && requests.push(request.url()));
      await page.goto(url);
      if (screenshots) await page.screenshot({ path: `${stem}.png` });
      const view = await page.evaluate(() => {
        document.querySelectorAll("details").forEach((fold) => (fold.open = true));
        return {
          overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
          dark: Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]) < 128,
          images: document.images.length,
          live: document.querySelectorAll(
            "script, iframe, form, svg, body style, [onerror], [onmouseover]",
          ).length,
          links: [...document.querySelectorAll("a[href]:not([href^='#'])")].map((link) => link.href),
          cards: document.querySelectorAll(".card .bars").length,
          text: document.body.innerText,
        };
      });
      if (screenshots) await page.screenshot({ path: `${stem}-open.png`, fullPage: true });
      views.push({ ...view, requests });
    }
  }
  console.log(JSON.stringify(views));
  await browser.close();
})();
