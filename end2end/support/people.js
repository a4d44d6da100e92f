// What students, graders and researchers do, in the words of their pages.

import { readFileSync } from "node:fs";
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

export async function consent(page, link = "/s/algorithms", button = "Begin") {
  await page.goto(link);
  await page.getByRole("checkbox").check();
  await press(page, button);
}

/** Comes back to one's quiz by the class link. */
export async function comeBack(page) {
  await page.goto("/s/algorithms");
  await press(page, "Go on with my quiz");
}

export async function giveBackground(page, level = "Undergraduate") {
  await page.getByLabel(level).check();
  await press(page, "Continue");
}

export async function rate(page, step = "I understand it fairly well") {
  await page.getByLabel(step).check();
  await press(page, "Continue");
}

export async function reachFirstQuestion(page, link) {
  await consent(page, link);
  await giveBackground(page);
  await rate(page);
}

/** The first box, which is for the working where a result is asked for too. */
export const box = (page) => page.getByRole("textbox").first();

export async function answer(page, text) {
  await box(page).fill(text);
  await press(page, "Continue");
}

const QUALITIES = ["poor", "middling", "excellent"];

/** An answer that no checker can settle, and that `gradeAll` gives this score. */
export const worth = (score) => `My working is on paper, and it is ${QUALITIES[score]}.`;

/** Opens the first answer to grade, once the checkers have had their turn. */
export async function startGrading(page, study = "algorithms") {
  await expect(async () => {
    await page.goto(`/studies/${study}/grade`);
    await expect(page.getByText("The checkers are at work")).toBeHidden({ timeout: 1 });
  }).toPass({ timeout: 90_000 });
  await follow(page, "Start grading");
}

export async function signIn(page, name, next) {
  await page.goto(next);
  await page.getByLabel("Name").focus();
  await page.keyboard.type(name);
  await page.keyboard.press("Tab");
  await page.keyboard.type(PASSWORD);
  await leave(page, () => page.keyboard.press("Enter"));
}

/** Once the desk's keys work: the text of the answer on screen, or null if the queue has ended. */
export async function shownAnswer(page) {
  const frame = page.locator(".desk-frame");
  await expect(frame).toHaveAttribute("data-state", /ready|finished/);
  return (await frame.getAttribute("data-state")) === "ready" ? page.locator(".verbatim").textContent() : null;
}

/** Presses keys in turn, and gives the answer that is then on screen. */
export async function pressKeys(page, ...keys) {
  // The desk ignores an Enter that comes hard on another.
  for (const key of keys) await page.keyboard.press(key, { delay: key === "Enter" ? 450 : 0 });
  return shownAnswer(page);
}

/** Grades to the end of the queue by keyboard. `keysFor` gets each answer's text. */
export async function workQueue(page, keysFor) {
  let graded = 0;
  for (let text = await shownAnswer(page); text !== null; graded += 1) {
    text = await pressKeys(page, ...(await keysFor(text)));
  }
  await expect(page.locator(".save-status")).toHaveText("Saved");
  return graded;
}

/** Gives each answer the score that it says it is worth, or else `otherwise`. */
export function gradeAll(page, otherwise) {
  return workQueue(page, async (text) => {
    const said = QUALITIES.findIndex((quality) => text.includes(quality));
    const score = String(said < 0 ? otherwise : said);
    if (await page.getByLabel("Intuitiveness").isHidden()) return [score];
    return score === "2" ? ["1", "2", "3", "Enter"] : ["Enter"];
  });
}

export async function download(page, name, role = "link") {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole(role, { name }).click()]);
  return readFileSync(await file.path(), "utf8");
}

/** Replaces the settings of `algorithms`, as an admin who is made for it. */
export async function setRecruiting(page, grasp, form) {
  await grasp.run("user", "add", "lead", "--role", "admin");
  await signIn(page, "lead", "/");
  await expect(
    await page.request.post("/studies/algorithms/recruiting", { form: { ...form, confirmed: "yes" } }),
  ).toBeOK();
}
