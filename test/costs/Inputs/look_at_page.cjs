// look_at_page.cjs BROWSER PAGE PREFIX: opens the page wide and narrow, light and dark. It prints
// what a reader would suffer from, and saves a screenshot of each as PREFIX-WIDTH-SCHEME.png.
const { chromium } = require('playwright-core');
const { pathToFileURL } = require('url');

// This runs in the page.
function inspect() {
  const channels = (colour) => {
    const [r, g, b, a = 1] = colour.match(/[\d.]+/g).map(Number);
    return [r, g, b, a];
  };
  const behind = (element) => {
    if (!element) return [255, 255, 255];
    const own = channels(getComputedStyle(element).backgroundColor);
    return behind(element.parentElement).map((under, i) => own[i] * own[3] + under * (1 - own[3]));
  };
  // As WCAG defines it.
  const luminance = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
    const value = rgb[i] / 255;
    return sum + weight * (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  }, 0);

  document.querySelectorAll('details').forEach((details) => { details.open = true; });
  const faults = new Set();
  for (const element of document.body.querySelectorAll('*')) {
    const name = `${element.tagName}.${element.className}`;
    if (element.getBoundingClientRect().right > innerWidth) faults.add(`${name} is cut off`);
    if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE)) continue;
    const [dark, light] = [channels(getComputedStyle(element).color), behind(element)]
      .map(luminance).sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.add(`${name} lacks contrast`);
  }
  const drawn = (selector) => [...document.querySelectorAll(selector)]
    .filter((element) => element.offsetWidth > 2 && element.offsetHeight > 2).length;
  return `${luminance(behind(document.body)) < 0.5 ? 'dark' : 'light'}, ` +
    `${drawn('.sector i')} sectors, ${drawn('.banks i')} words, ${drawn('.nothing')} empty, ` +
    `faults: [${[...faults]}]`;
}

(async () => {
  const [executablePath, file, prefix] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath });
  for (const width of [1000, 360]) {
    for (const colorScheme of ['light', 'dark']) {
      const page = await browser.newPage({ viewport: { width, height: 800 }, colorScheme, offline: true });
      const url = pathToFileURL(file).href;
      page.on('request', (request) => request.url() === url || console.log(`asks for ${request.url()}`));
      page.on('console', (message) => console.log(`complains: ${message.text()}`));
      await page.goto(url);
      await page.screenshot({ path: `${prefix}-${width}-${colorScheme}.png`, fullPage: true });
      console.log(`${width}: ${await page.evaluate(inspect)}`);
    }
  }
  await browser.close();
})();
