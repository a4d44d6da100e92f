import {
  box,
  heading,
  readyToType,
  saved,
  savedAnswers,
  typeAndSave,
  typeOfflineAndClose,
  withAndWithoutScripts,
} from "./support/devices.js";
import { expect, test } from "./support/fixtures.js";
import { inspect } from "./support/looks.js";
import { answer, comeBack, follow, press, reachFirstQuestion, setRecruiting } from "./support/people.js";

const closingIn = (minutes) => ({
  closes_at: new Date(Date.now() + minutes * 60_000).toISOString().slice(0, 16),
  gives_completion_codes: "on",
});

withAndWithoutScripts((options) => {
  test("someone who is mid-answer at closing time is told, and can go on", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await setRecruiting(await visitor(), grasp, closingIn(-1));
    await answer(page, "just after the close");
    await expect(page.getByText(/The study closed at .* you can go on until/)).toBeVisible();
    expect(await savedAnswers(grasp)).toEqual(["just after the close"]);
  });

  test("someone who presses Finish too late gets their code", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    for (const text of "abcde") await answer(page, text);
    await setRecruiting(await visitor(), grasp, closingIn(-60));
    await press(page, "Finish");
    await expect(page.locator(".completion-code")).toBeVisible();
  });

  test("text that comes too late is handed back, and the rest can be handed in", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await reachFirstQuestion(page);
    await answer(page, "in time");
    await setRecruiting(await visitor(), grasp, closingIn(-60));
    await answer(page, "too late");
    await expect(page.getByText("This study is closed, so this was not saved").first()).toBeVisible();
    await expect(box(page)).toHaveValue("too late");
    await expect(saved(page)).toBeHidden();
    await follow(page, "See what is saved, and what you can still do");
    await expect(page.getByText("We have your answers to 1 of 5 questions")).toBeVisible();
    await press(page, "Finish with these answers");
    await expect(page.locator(".completion-code")).toBeVisible();
  });
});

test("a closing time that is set while someone types is shown to them", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await readyToType(visitor);
  await setRecruiting(await visitor(), grasp, closingIn(30));
  await typeAndSave(page, "still typing");
  await expect(page.getByText("The study closes at")).toBeVisible();
  await inspect(page, "closing-soon", faults);
  expect(faults).toEqual([]);
});

test("what was typed offline before the close is taken after it", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await typeOfflineAndClose(await readyToType(visitor), "typed on the train");
  await grasp.run("study", "close", "algorithms");
  await comeBack(page);
  await expect(heading(page)).toHaveText("This study is closed");
  await expect.poll(() => savedAnswers(grasp)).toEqual(["typed on the train"]);
  await inspect(page, "cut-off", faults);
  expect(faults).toEqual([]);
});
