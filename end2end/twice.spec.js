import { button, heading, withAndWithoutScripts } from "./support/devices.js";
import { expect, test } from "./support/fixtures.js";
import { inspect } from "./support/looks.js";
import { PASSWORD, consent, createAccount, download, follow, press } from "./support/people.js";

const RECRUITING = "/studies/algorithms/recruiting";

/** The form reaches the server twice, and the browser gets the second reply, as after a double click. */
async function pressTwice(page, name) {
  const sendTwice = async (route) => {
    await route.fetch({ maxRedirects: 0 });
    await route.continue();
  };
  await page.route("**", (route) => (route.request().method() === "POST" ? sendTwice(route) : route.continue()));
  await press(page, name);
  await page.unrouteAll({ behavior: "ignoreErrors" });
}

withAndWithoutScripts((options) => {
  test("a second click on Create account, Start the run or Withdraw does no harm", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await page.goto(grasp.setUpLink);
    await page.getByLabel("Name").fill("researcher");
    await page.getByLabel("Password").fill(PASSWORD);
    await pressTwice(page, "Create account");
    await page.goto("/studies/algorithms/collect");
    await page.getByLabel("Model", { exact: true }).fill("mock");
    await page.getByLabel("Sessions").fill("1");
    await pressTwice(page, "Start the run");
    await expect(page).toHaveURL(/runs\/1/);

    const student = await visitor(options);
    await consent(student);
    await follow(student, "Pause or withdraw");
    await student.getByLabel("Erase my answers").check();
    await pressTwice(student, "Withdraw");
    await expect(heading(student)).toHaveText("You have withdrawn");
  });

  test("a reload makes no second token, and a second press no second batch of links", async ({ grasp, visitor }) => {
    const page = await visitor(options);
    await createAccount(page, grasp.setUpLink, "researcher");
    await follow(page, "API");
    await page.getByLabel("What will use it").fill("notebook");
    await press(page, "Make a token");
    const token = await page.locator(".shareable code").textContent();
    await page.reload();
    await expect(page.locator(".shareable code")).toHaveText(token);

    await page.goto(RECRUITING);
    await Promise.all([page.waitForEvent("download"), page.getByLabel("Personal links").press("Enter")]);
    expect((await download(page, "Download personal links", "button")).trim().split("\n")).toHaveLength(31);
    await page.reload();
    await expect(page.locator(".entries strong")).toHaveText(["30 personal links"]);
  });

  test("cancelling a run asks first, and No changes nothing", async ({ grasp, model, visitor }) => {
    const page = await visitor(options);
    await createAccount(page, grasp.setUpLink, "researcher");
    await page.goto("/studies/algorithms/collect");
    await page.getByLabel("Model", { exact: true }).fill("mock");
    model.gate = new Promise(() => {});
    await press(page, "Start the run");
    await press(page, "Cancel the run");
    await follow(page, "No, go back");
    await expect(button(page, "Pause")).toBeVisible();
    await press(page, "Cancel the run");
    await press(page, "Cancel the run");
    await expect(page.getByText("Cancelled")).toBeVisible();
  });

  test("an older tab of Recruiting is told of a newer closing time, and keeps it", async ({ grasp, visitor }) => {
    const old = await visitor(options);
    await createAccount(old, grasp.setUpLink, "researcher");
    await old.goto(RECRUITING);
    const newer = await old.context().newPage();
    await newer.goto(RECRUITING);
    await newer.getByLabel("Closes", { exact: true }).fill("2099-01-15T17:00");
    await press(newer, "Save");
    await old.getByLabel("Cap on attempts").fill("40");
    await press(old, "Save");
    await expect(old.getByRole("alert")).toContainText("“Closes” is now 2099-01-15T17:00");
    await press(old, "Save");
    await expect(old.getByText("Saved.")).toBeVisible();
    await expect(old.getByLabel("Closes", { exact: true })).toHaveValue("2099-01-15T17:00");
    await expect(old.getByLabel("Cap on attempts")).toHaveValue("40");
  });
});

test("a question before something final is accessible and fits a phone", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto(RECRUITING);
  await press(page, "Add a shared link");
  await press(page, "Revoke");
  await inspect(page, "asking-first", faults);
  expect(faults).toEqual([]);
});
