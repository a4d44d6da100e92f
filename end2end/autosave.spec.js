import { renameSync } from "node:fs";
import { expect, test } from "./support/fixtures.js";
import { box, readyToType, reopenElsewhere, saved } from "./support/devices.js";
import { comeBack, press, reachFirstQuestion } from "./support/people.js";

test("once it says saved, the text survives the tab", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await box(page).pressSequentially("24 = 15 + 9", { delay: 120 });
  await expect(saved(page)).toBeVisible();
  await page.close();
  await expect(box(await reopenElsewhere(page, visitor))).toHaveValue("24 = 15 + 9");
});

test("offline, it never says saved, keeps the text, and catches up", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await box(page).fill("online");
  await expect(saved(page)).toBeVisible();
  await page.context().setOffline(true);
  await box(page).fill("online, then offline");
  await expect(saved(page)).toBeHidden();
  await expect(page.getByText("Offline", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(box(page)).toHaveValue("online, then offline");

  await page.context().setOffline(false);
  await expect(saved(page)).toBeVisible();
  await expect(box(await reopenElsewhere(page, visitor))).toHaveValue("online, then offline");
});

test("text typed offline survives the tab too", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await page.context().setOffline(true);
  await box(page).fill("\n  typed on the train");
  await expect(page.getByText("kept on this device")).toBeVisible();
  await page.close();

  await page.context().setOffline(false);
  const reopened = await page.context().newPage();
  await comeBack(reopened);
  await expect(box(reopened)).toHaveValue("\n  typed on the train");
  await expect(saved(reopened)).toBeVisible();
});

test("while the database is gone the text stays in the page, and is saved once it is back", async ({
  visitor,
  grasp,
}) => {
  const page = await readyToType(visitor);
  grasp.fault = /moved or deleted/;
  renameSync(grasp.data, `${grasp.data}-away`);
  await box(page).fill("my long thought");
  await expect(page.getByText("Not saved", { exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Continue" }).click();
  await expect(page.getByText("The server has a problem")).toBeVisible();
  await expect(box(page)).toHaveValue("my long thought");

  renameSync(`${grasp.data}-away`, grasp.data);
  await expect(saved(page)).toBeVisible();
  await expect(page.getByText("The server has a problem")).toBeHidden();
  await expect(box(await reopenElsewhere(page, visitor))).toHaveValue("my long thought");
});

test("a full disk is named, and saving goes on once there is room", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await page.route("**/save", (route) => route.fulfill({ status: 507 }));
  await box(page).fill("text");
  await expect(page.getByText("disk is full")).toBeVisible();
  await page.unrouteAll();
  await expect(saved(page)).toBeVisible();
});

test("a captive portal's 200 is not taken for saved", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await page.route("**/save", (route) => route.fulfill({ body: "Accept the terms to use this network" }));
  await box(page).fill("text");
  await expect(page.getByText("Not saved")).toBeVisible();
});

test("text typed before the browser code arrives is kept and saved", async ({ visitor }) => {
  const page = await visitor();
  let deliver;
  const delivered = new Promise((resolve) => (deliver = resolve));
  await page.route("**/*.wasm", (route) => delivered.then(() => route.continue()));
  await reachFirstQuestion(page);
  await box(page).fill("early bird");
  await expect(page.getByText(/Sav(es|ed|ing)/)).toBeHidden();
  deliver();
  await expect(saved(page)).toBeVisible();
  await expect(box(page)).toHaveValue("early bird");
  await expect(box(await reopenElsewhere(page, visitor))).toHaveValue("early bird");
});

test("the code box keeps indentation, corrects nothing, and lets Tab leave", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await press(page, "Skip this question");
  await press(page, "Skip this question");
  await expect(page.getByText("Saves as you type")).toBeVisible();
  const box = page.getByLabel("Your code");
  await box.pressSequentially("while b:\n    🙂 = 1\nb = 2");
  await expect(box).toHaveValue("while b:\n    🙂 = 1\n    b = 2");
  await expect(box).toHaveAttribute("autocorrect", "off");
  await expect(box).toHaveAttribute("autocapitalize", "off");
  await expect(box).toHaveAttribute("spellcheck", "false");
  await page.keyboard.press("Tab");
  await expect(page.getByRole("button", { name: "Continue" })).toBeFocused();
});

test("text left unsent at one question is sent from the next page that opens", async ({ visitor }) => {
  const page = await readyToType(visitor);
  await page.context().setOffline(true);
  await box(page).fill("never sent");
  await page.close();
  await page.context().setOffline(false);

  const later = await page.context().newPage();
  await Promise.all([later.waitForResponse("**/q/1/save"), later.goto("/s/algorithms/finish")]);
  await expect(box(await reopenElsewhere(later, visitor))).toHaveValue("never sent");
});
