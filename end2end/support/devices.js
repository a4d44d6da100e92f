// A student's tabs and devices.

import { expect, test } from "@playwright/test";
import { box, comeBack, reachFirstQuestion } from "./people.js";

export { box };
export const heading = (page) => page.getByRole("heading", { level: 1 });
export const saved = (page) => page.getByText("Saved", { exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });

/** Declares its tests twice, and gives each set the option for its visitors. */
export function withAndWithoutScripts(declare) {
  for (const javaScriptEnabled of [true, false]) {
    test.describe(`with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => declare({ javaScriptEnabled }));
  }
}

/** Waits until the page's code is looking after its box. */
export const ready = (page) => expect(page.locator(".save-status")).not.toBeEmpty();

export async function readyToType(visitor) {
  const page = await visitor();
  await reachFirstQuestion(page);
  await ready(page);
  return page;
}

export async function typeAndSave(page, text) {
  await ready(page);
  await box(page).fill(text);
  await expect(saved(page)).toBeVisible();
}

/** Another device, which has the cookie but not this one's storage. */
export async function reopenElsewhere(page, visitor, options = {}) {
  const storageState = { cookies: await page.context().cookies(), origins: [] };
  const elsewhere = await visitor({ ...options, storageState });
  await comeBack(elsewhere);
  return elsewhere;
}

/** Types with no network and closes the tab. Gives a new, empty tab, with the network back. */
export async function typeOfflineAndClose(page, text) {
  await ready(page);
  await page.context().setOffline(true);
  await box(page).fill(text);
  await expect(page.getByText("kept on this device")).toBeVisible();
  await page.close();
  await page.context().setOffline(false);
  return page.context().newPage();
}

/** Everything in the page's storage, as one text. */
export const stored = (page) => page.evaluate(() => JSON.stringify([{ ...localStorage }, { ...sessionStorage }]));

export async function savedAnswers(grasp, study = "algorithms") {
  const rows = JSON.parse(await grasp.run("export", study, "--table", "answers", "--format", "json"));
  return rows.map((row) => row.answer).filter(Boolean);
}
