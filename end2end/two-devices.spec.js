import {
  box,
  button,
  heading,
  ready,
  readyToType,
  reopenElsewhere,
  saved,
  savedAnswers,
  stored,
  typeAndSave,
  typeOfflineAndClose,
  withAndWithoutScripts,
} from "./support/devices.js";
import { expect, test } from "./support/fixtures.js";
import { inspect } from "./support/looks.js";
import { answer, comeBack, consent, press, reachFirstQuestion } from "./support/people.js";
import { smallStudy } from "./support/small-study.js";

const otherVersion = (page) => page.locator(".other-version .verbatim");

for (const [choice, kept] of Object.entries({
  "Use this version": "a scrap",
  "Keep what is in the box": "the full answer",
  "Keep both": "the full answer\n\na scrap",
})) {
  test(`text from an offline phone and from a laptop are both offered: ${choice}`, async ({ grasp, visitor }) => {
    const phone = await typeOfflineAndClose(await readyToType(visitor), "a scrap");
    await typeAndSave(await reopenElsewhere(phone, visitor), "the full answer");
    await comeBack(phone);
    await expect(otherVersion(phone)).toHaveText("a scrap");
    await expect(box(phone)).toHaveValue("the full answer");
    await expect(saved(phone)).toBeHidden();
    await button(phone, choice).click();
    await expect(saved(phone)).toBeVisible();
    expect([await savedAnswers(grasp), await stored(phone)]).toEqual([[kept], "[{},{}]"]);
  });
}

test("an offline text outlasts a mere touch on a laptop", async ({ visitor }) => {
  const first = await readyToType(visitor);
  await typeAndSave(first, "so far");
  const phone = await typeOfflineAndClose(first, "so far, and the rest");
  await typeAndSave(await reopenElsewhere(phone, visitor), "so far.");
  await comeBack(phone);
  await expect(otherVersion(phone)).toHaveText("so far, and the rest");
  await expect(box(phone)).toHaveValue("so far.");
});

test("two tabs' versions outlast any number of reloads", async ({ visitor }) => {
  const faults = [];
  const old = await readyToType(visitor);
  const newer = await old.context().newPage();
  await comeBack(newer);
  await typeAndSave(newer, "the real answer");
  await box(old).fill("stray");
  await expect(otherVersion(old)).toHaveText("the real answer");
  await inspect(old, "two-versions", faults);
  await button(old, "Continue").click();
  await expect(button(old, "Use this version")).toBeFocused();
  for (const page of [old, newer, old]) {
    await page.reload();
    await expect(otherVersion(page)).toHaveText("stray");
    await expect(box(page)).toHaveValue("the real answer");
  }
  expect(faults).toEqual([]);
});

test("without scripts, an old tab is shown both versions, and an untouched one changes nothing", async ({
  grasp,
  visitor,
}) => {
  const options = { javaScriptEnabled: false };
  const old = await visitor(options);
  await reachFirstQuestion(old);
  const untouched = await reopenElsewhere(old, visitor, options);
  await answer(await reopenElsewhere(old, visitor, options), "the real answer");
  await press(untouched, "Continue");
  await answer(old, "stray");
  await old.reload();
  await expect(box(old)).toHaveValue("the real answer\n\nstray");
  expect(await savedAnswers(grasp)).toEqual(["the real answer"]);
});

test("with no feedback box, Finish waits for a correction that was made offline", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, []);
  await grasp.run("study", "open", "small");
  const first = await visitor();
  await consent(first, "/s/small");
  await answer(first, "2");
  await answer(first, "the old answer");
  await first.goto("/s/small/q/2");
  const page = await typeOfflineAndClose(first, "the correction");

  await page.route("**/save", (route) => route.abort());
  await page.goto("/s/small/finish");
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await button(page, "Finish").click();
  await expect(heading(page)).toHaveText("Nearly done");
  await page.unrouteAll();
  await expect(page.getByText("The server cannot be reached")).toBeHidden();
  await page.goto("/s/small/finish");
  await press(page, "Finish");
  expect(await savedAnswers(grasp, "small")).toEqual(["2", "the correction"]);
});

test("Finish leads to a choice at another question, and a draft that is too late is shown", async ({ visitor }) => {
  const faults = [];
  const phone = await typeOfflineAndClose(await readyToType(visitor), "a scrap");
  const laptop = await reopenElsewhere(phone, visitor);
  await typeAndSave(laptop, "the full answer");
  await phone.goto("/s/algorithms/finish");
  await expect(phone.getByText("at question 1 is not saved")).toBeVisible();
  await press(phone, "Finish");
  await expect(otherVersion(phone)).toHaveText("a scrap");

  await laptop.goto("/s/algorithms/finish");
  await press(laptop, "Finish");
  await phone.reload();
  await expect(heading(phone)).toHaveText("Thank you");
  await expect(otherVersion(phone)).toHaveText("a scrap");
  await inspect(phone, "too-late", faults);
  await button(phone, "Delete it from this device").click();
  expect([await stored(phone), faults]).toEqual(["[{},{}]", []]);
});

test("a draft that format 1 left on a device is still sent", async ({ grasp, visitor }) => {
  const page = await readyToType(visitor);
  const [tag, base] = await Promise.all(["attempt", "base"].map((name) => page.locator(`[name=${name}]`).inputValue()));
  await page.evaluate(
    (draft) => localStorage.setItem("/s/algorithms/q/2/save", draft),
    `${tag} 17 3 ${base} an old draft`,
  );
  await page.reload();
  await expect.poll(() => stored(page)).toBe("[{},{}]");
  expect(await savedAnswers(grasp)).toEqual(["an old draft"]);
});

test("while the server is unreachable, Continue stays on the page and says so", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await page.route("**", (route) => route.abort());
  await button(page, "Continue").click();
  await expect(page.getByText("The server cannot be reached")).toBeVisible();
  await expect(heading(page)).toHaveText("Question 1 of 5");
  await page.unrouteAll();
  await ready(page);
  await answer(page, "once it is back");
  await expect(heading(page)).toHaveText("Question 2 of 5");
});

withAndWithoutScripts((options) => {
  test("every way off a page saves its box", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await box(page).fill("before the pause");
    await press(page, "Pause or withdraw");
    expect(await savedAnswers(grasp)).toEqual(["before the pause"]);
    await press(page, "Back to the quiz");
    await page.goto("/s/algorithms/finish");
    await box(page).fill("a remark");
    await press(page, "Question 3");
    await expect(heading(page)).toHaveText("Question 3 of 5");
    await page.goto("/s/algorithms/finish");
    await expect(box(page)).toHaveValue("a remark");
  });
});
