// What students, graders and researchers do, in the words of their pages.

import { expect } from "@playwright/test";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
export const PASSWORD = "correct horse";

/** Does something that leaves the page, and waits for the next one. */
export async function leave(page, action) {
  await Promise.all([page.waitForEvent("load"), action()]);
}

export function press(page, name) {
  return leave(page, () => page.getByRole("button", { name, exact: true }).click());
}

export function follow(page, name) {
  return leave(page, () => page.getByRole("link", { name, exact: true }).first().click());
}

export async function createAccount(page, link, name) {
  await page.goto(link);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Create account");
}

export async function consent(page) {
  await page.goto("/s/algorithms");
  await page.getByRole("checkbox").check();
  await press(page, "Begin");
}

export async function giveBackground(page, level = "Undergraduate") {
  await page.getByLabel(level).check();
  await press(page, "Continue");
}

export async function rate(page, step = "I understand it fairly well") {
  await page.getByLabel(step).check();
  await press(page, "Continue");
}

export async function reachFirstQuestion(page) {
  await consent(page);
  await giveBackground(page);
  await rate(page);
}

export async function answer(page, text) {
  await page.getByRole("textbox").fill(text);
  await press(page, "Continue");
}

const QUALITIES = ["poor", "middling", "excellent"];

/** An answer that no checker can settle, and that `gradeAll` gives this score. */
export const worth = (score) => `My working is on paper, and it is ${QUALITIES[score]}.`;

/** Opens the first answer to grade, once the checkers have had their turn. */
export async function startGrading(page) {
  await expect(async () => {
    await page.goto("/studies/algorithms/grade");
    await expect(page.getByText("The checkers are at work")).toBeHidden({ timeout: 1 });
  }).toPass({ timeout: 90_000 });
  await follow(page, "Start grading");
}

/** Gives each answer the score that it says it is worth, by keyboard or by mouse. */
export async function gradeAll(page, { byKeyboard }) {
  let graded = 0;
  while (/\/grade\/\d+$/.test(page.url())) {
    const text = await page.locator(".verbatim").textContent();
    const score = String(QUALITIES.findIndex((quality) => text.includes(quality)));
    const hasAxes = await page.getByLabel("Intuitiveness").isVisible();
    const ticks = hasAxes && score === "2" ? ["1", "2", "3"] : [];
    if (byKeyboard) {
      await expect(page.getByText("Keys:")).toBeVisible();
      for (const key of ticks) await page.keyboard.press(key);
      await leave(page, () => page.keyboard.press(hasAxes ? "Enter" : score));
    } else {
      for (const key of ticks)
        await page
          .getByRole("checkbox")
          .nth(key - 1)
          .check();
      await leave(page, () => page.getByRole("button", { name: hasAxes ? "Save" : new RegExp(`^${score}`) }).click());
    }
    graded += 1;
  }
  return graded;
}
