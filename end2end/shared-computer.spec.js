import {
  box,
  button,
  heading,
  ready,
  readyToType,
  reopenElsewhere,
  savedAnswers,
  stored,
  typeAndSave,
  typeOfflineAndClose,
  withAndWithoutScripts,
} from "./support/devices.js";
import { expect, test } from "./support/fixtures.js";
import { inspect } from "./support/looks.js";
import {
  answer,
  comeBack,
  consent,
  follow,
  giveBackground,
  press,
  rate,
  reachFirstQuestion,
  setRecruiting,
} from "./support/people.js";

const SECRET = "the first person's answer";
const SHARED = "Begin on a shared computer";

async function personalLinks(grasp, count) {
  return (await grasp.run("links", "algorithms", "--personal", String(count), "--public-url", grasp.url))
    .trim()
    .split("\n");
}

async function finish(page) {
  await page.goto("/s/algorithms/finish");
  await press(page, "Finish");
}

async function withdraw(page) {
  await page.goto("/s/algorithms/own-link");
  await page.getByLabel("Erase my answers").check();
  await press(page, "Withdraw");
}

/** Gives the own link that is shown first. */
async function beginShared(page) {
  await consent(page, "/s/algorithms", SHARED);
  const link = await page.locator(".shareable code").textContent();
  await press(page, "Continue");
  await giveBackground(page);
  await rate(page);
  return link;
}

withAndWithoutScripts((options) => {
  test("the class link offers a choice, and shows nothing of the attempt", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await answer(page, SECRET);
    await comeBack(page);
    await expect(heading(page)).toHaveText("Question 2 of 5");
    await page.goto("/s/algorithms");
    expect(await page.content()).not.toMatch(/Question \d|first person|\/link\//);
    await follow(page, "Start a new quiz");
    await reachFirstQuestion(page, page.url());
    await answer(page, "the second's");
    expect(await savedAnswers(grasp)).toEqual([SECRET, "the second's"]);
  });

  test("the class link never leads to a finished attempt", async ({ visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await finish(page);
    await page.goto("/s/algorithms");
    await expect(heading(page)).toHaveText("Before you begin");
    await page.goBack();
    await follow(page, "Start a quiz for a new person");
    await page.goto("/s/algorithms/own-link");
    await expect(heading(page)).toHaveText("Before you begin");
  });

  for (const [when, enter] of [
    ["before consent", (page, link) => page.goto(link)],
    ["after consent", reachFirstQuestion],
  ]) {
    test(`Back does not lead into an earlier personal link, ${when}`, async ({ grasp, visitor }) => {
      const [first, second] = await personalLinks(grasp, 2);
      const page = await visitor(options);
      await reachFirstQuestion(page, first);
      await answer(page, SECRET);
      await enter(page, second);
      for (let presses = 0; presses < 9; presses += 1) await page.goBack();
      await page.goto("/s/algorithms/q/1");
      expect(await page.content()).not.toContain("first person");
    });
  }

  test("a finished personal link says only that, and a second quiz earns no code", async ({ grasp, visitor }) => {
    await setRecruiting(await visitor(), grasp, { gives_completion_codes: "on" });
    const [link] = await personalLinks(grasp, 1);
    const page = await visitor(options);
    await reachFirstQuestion(page, link);
    await finish(page);
    await expect(page.locator(".completion-code")).toBeVisible();
    await page.goto(link);
    await follow(page, "see your last page");
    await follow(page, "Start a quiz for a new person");
    await expect(page.getByText("This link gives no completion code")).toBeVisible();
    await reachFirstQuestion(page, page.url());
    await finish(page);
    await expect(page.locator(".completion-code")).toBeHidden();

    const researcher = await visitor(options);
    await researcher.goto(link);
    await expect(researcher.getByRole("main")).toHaveText("Already finishedThe quiz for this link has been taken.");
    expect(await researcher.context().cookies()).toEqual([]);
  });

  test("leaving shows the own link, and then the computer leads nowhere", async ({ visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await box(page).fill(SECRET);
    await press(page, "Leave this computer");
    const link = await page.locator(".shareable code").textContent();
    await press(page, "Leave this computer");
    await expect(heading(page)).toHaveText("You have left this computer");
    expect(await page.context().storageState()).toEqual({ cookies: [], origins: [] });
    await page.goBack();
    await expect(heading(page)).toHaveText("Before you begin");

    await page.goto(link);
    await expect(box(page)).toHaveValue(SECRET);
    expect((await page.context().cookies()).map((cookie) => cookie.expires)).toEqual([-1]);
  });

  test("a shared computer forgets on closing and on idling, and never offers to go on", async ({ visitor }) => {
    const page = await visitor(options);
    const link = await beginShared(page);
    await answer(page, SECRET);
    await page.goto("/s/algorithms");
    await expect(heading(page)).toHaveText("Before you begin");
    const cookies = await page.context().cookies();
    expect(cookies.find((cookie) => cookie.name === "grasp_attempt").expires).toBe(-1);
    expect(cookies.find((cookie) => cookie.name === "grasp_present").expires).toBeLessThan(Date.now() / 1000 + 1201);

    await page.context().clearCookies({ name: "grasp_present" });
    await page.goto("/s/algorithms/q/1");
    await expect(heading(page)).toHaveText("Before you begin");
    await page.goto(link);
    await expect(heading(page)).toHaveText("Question 2 of 5");
  });
});

test("an idle page on a shared computer warns, stays if it is used, and otherwise goes", async ({ grasp, visitor }) => {
  const page = await visitor();
  await page.clock.install();
  const link = await beginShared(page);
  const phone = await visitor();
  await phone.goto(link);
  await typeAndSave(phone, "a scrap");
  await ready(page);
  await box(page).fill(SECRET);
  await expect(button(page, "Keep both")).toBeVisible();
  await page.clock.fastForward("19:00");
  await expect(page.getByText("Are you still there?")).toBeVisible();
  await page.keyboard.press("Shift");
  await expect(page.getByText("Are you still there?")).toBeHidden();
  await page.clock.fastForward("21:00");
  await expect(heading(page)).toHaveText("You have left this computer");
  expect(await savedAnswers(grasp)).toEqual([`${SECRET}\n\na scrap`]);

  await page.goto(link);
  await page.goto("/s/algorithms");
  await expect(heading(page)).toHaveText("Before you begin");
});

test("a tab that was left open goes with its person, and cannot write for the next", async ({ grasp, visitor }) => {
  const old = await readyToType(visitor);
  await typeAndSave(old, SECRET);
  const next = await old.context().newPage();
  await reachFirstQuestion(next, "/s/algorithms/new");
  await box(old).fill("typed over");
  await expect(old.getByText("no longer holds")).toBeVisible();
  await expect(box(old)).not.toBeEditable();
  expect(await savedAnswers(grasp)).toEqual([SECRET]);

  await old.goto("/s/algorithms/q/1");
  await ready(old);
  await press(next, "Leave this computer");
  await press(next, "Leave this computer");
  await expect(heading(old)).toHaveText("You have left this computer");
});

for (const way of ["Continue", "Pause or withdraw"]) {
  test(`nothing stays on the device after a quick ${way}, a quick Finish and a withdrawal`, async ({ visitor }) => {
    const page = await readyToType(visitor);
    await box(page).fill(SECRET);
    await press(page, way);
    await page.goto("/s/algorithms/finish");
    await ready(page);
    await box(page).fill(SECRET);
    await press(page, "Finish");
    await withdraw(page);
    expect(await stored(page)).not.toContain("first person");
  });
}

test("a withdrawal also clears drafts on another device, and a tab that outlives it", async ({ visitor }) => {
  const first = await readyToType(visitor);
  const [tab, laptop] = [await reopenElsewhere(first, visitor), await reopenElsewhere(first, visitor)];
  const phone = await typeOfflineAndClose(first, SECRET);
  await withdraw(laptop);
  await phone.goto("/s/algorithms");
  await expect.poll(() => stored(phone)).not.toContain("first person");
  await ready(tab);
  await box(tab).fill(SECRET);
  await expect(heading(tab)).toHaveText("You have withdrawn");
  expect(await stored(tab)).not.toContain("first person");
});

test("the pages for coming and going are accessible and fit a phone", async ({ grasp, visitor }) => {
  const faults = [];
  const [link] = await personalLinks(grasp, 1);
  const page = await visitor();
  await consent(page, "/s/algorithms", SHARED);
  await inspect(page, "own-link-first", faults);
  await reachFirstQuestion(page, link);
  await page.goto("/s/algorithms");
  await inspect(page, "whose-quiz", faults);
  await finish(page);
  await follow(page, "Keep your own link");
  await inspect(page, "own-link", faults);
  await page.goto("/s/algorithms/leave");
  await expect(button(page, "Leave this computer")).toBeVisible();
  await inspect(page, "leave", faults);
  await press(page, "Leave this computer");
  await inspect(page, "left", faults);
  await page.goto(link);
  await inspect(page, "already-finished", faults);
  expect(faults).toEqual([]);
});
