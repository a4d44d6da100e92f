// Set GRASP_SCREENSHOTS to a folder to get a picture of each inspected page in every look.

import path from "node:path";
import AxeBuilder from "@axe-core/playwright";
import { PHONE } from "./people.js";

const DESKTOP = { width: 1280, height: 860 };
const LOOKS = [
  ["desktop-light", DESKTOP, "light"],
  ["phone-dark", PHONE.viewport, "dark"],
  ...(process.env.GRASP_SCREENSHOTS
    ? [
        ["desktop-dark", DESKTOP, "dark"],
        ["phone-light", PHONE.viewport, "light"],
      ]
    : []),
];

/** Adds the page's faults to `faults`: what axe finds, and anything wider than the screen. */
export async function inspect(page, name, faults) {
  for (const [look, viewport, colorScheme] of LOOKS) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    if (process.env.GRASP_SCREENSHOTS) {
      await page.screenshot({ path: path.join(process.env.GRASP_SCREENSHOTS, `${name}-${look}.png`), fullPage: true });
    }
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ rules: { "target-size": { enabled: true } } });
    for (const { id, nodes } of (await axe.analyze()).violations)
      faults.push(`${name}, ${look}: ${id} at ${nodes[0].html}`);
    if (await page.evaluate(() => document.documentElement.scrollWidth > innerWidth))
      faults.push(`${name}, ${look}: too wide`);
  }
}

export const openEverything = (page) =>
  page.evaluate(() => document.querySelectorAll("details").forEach((part) => (part.open = true)));
