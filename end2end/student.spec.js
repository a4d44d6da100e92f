import { expect, test } from "./support/fixtures.js";
import {
  PHONE,
  answer,
  box,
  comeBack,
  consent,
  createAccount,
  follow,
  giveBackground,
  press,
  rate,
  reachFirstQuestion,
  startGrading,
} from "./support/people.js";

const AWKWARD = "\n</textarea><b>bold</b> 0<x<55 a*b*c &amp; {{x}}\n    indented = True\n\t🙂 ";

for (const javaScriptEnabled of [true, false]) {
  test.describe(`with JavaScript ${javaScriptEnabled ? "on" : "off"}`, () => {
    test("awkward text is the same on resume, for the grader and in the export", async ({ grasp, visitor }) => {
      const before = await visitor({ ...PHONE, javaScriptEnabled });
      await reachFirstQuestion(before);
      await answer(before, AWKWARD);
      await box(before).fill("left behind on going back");
      await press(before, "Back");

      // A new browser that holds only the cookies that outlive a session.
      const cookies = (await before.context().cookies()).filter((cookie) => cookie.expires > 0);
      const page = await visitor({ ...PHONE, javaScriptEnabled, storageState: { cookies, origins: [] } });
      await comeBack(page);
      await expect(box(page)).toHaveValue(AWKWARD);
      await press(page, "Continue");
      await expect(box(page)).toHaveValue("left behind on going back");
      await press(page, "Continue");
      await press(page, "Skip this question");
      await answer(page, "four");
      await answer(page, "five");
      await expect(page.getByRole("listitem")).toHaveText(["Question 3"]);
      await press(page, "Finish");
      await page.goto("/s/algorithms/q/1");
      await expect(page.locator("main[data-finished]")).toBeVisible();
      await expect(page.locator("main form")).toHaveCount(0);

      const staff = await visitor();
      await createAccount(staff, grasp.setUpLink, "researcher");
      await startGrading(staff);
      await expect(staff.locator(".verbatim")).toHaveJSProperty("textContent", AWKWARD);
      const answers = await (await staff.request.get("/studies/algorithms/export/answers.json")).json();
      expect(answers.map((row) => row.answer)).toEqual([AWKWARD, "left behind on going back", "", "four", "five"]);
    });

    test("going back and reloading ten times shows the same form and numbers", async ({ visitor }) => {
      const page = await visitor({ javaScriptEnabled });
      await reachFirstQuestion(page);
      await answer(page, "first");
      const question = page.locator("main > :is(h1, .prose, figure)");
      const shown = await question.allTextContents();
      for (let round = 0; round < 10; round += 1) {
        await page.goBack();
        await expect(box(page)).toHaveValue("first");
        await page.goBack();
        await comeBack(page);
        await page.reload();
        await expect(question).toHaveText(shown);
        await press(page, "Back");
        await press(page, "Continue");
      }
    });

    test("an overlong answer is refused by name, and stays in the box", async ({ visitor }) => {
      const page = await visitor({ javaScriptEnabled });
      const long = "word ".repeat(14_000);
      await reachFirstQuestion(page);
      await answer(page, long);
      await expect(page.getByRole("alert").first()).toContainText("the limit is 64 KB");
      await expect(box(page)).toHaveValue(long);
      await expect(page.getByText("Saved", { exact: true })).toBeHidden();
      await expect(page.getByText("Not saved", { exact: true })).toBeVisible({ visible: javaScriptEnabled });
      await answer(page, "short");
      await expect(page.getByRole("heading")).toHaveText("Question 2 of 5");
    });

    test("not knowing flow leads to Euclid, and a slip can be taken back", async ({ visitor }) => {
      const byTopic = {};
      for (const page of [await visitor({ javaScriptEnabled }), await visitor({ javaScriptEnabled })]) {
        await consent(page);
        await giveBackground(page);
        byTopic[(await page.locator("legend").textContent()).match(/Euclidean|Ford/)[0]] = page;
      }
      await rate(byTopic.Ford, "I have only heard of it");
      await expect(byTopic.Ford.locator("legend")).toContainText("Euclidean");
      await follow(byTopic.Ford, "Back");
      await expect(byTopic.Ford.getByLabel("I have only heard of it")).toBeChecked();
      await rate(byTopic.Ford);
      await expect(byTopic.Ford.getByRole("main")).toContainText("Ford-Fulkerson");
      await expect(byTopic.Ford.getByRole("heading")).toHaveText("Question 1 of 5");
    });

    test("on a phone, each line of a puzzle keeps to a ruled row of its own", async ({ grasp, visitor }) => {
      await grasp.run("study", "add", "numerals");
      await grasp.run("study", "open", "numerals");
      const page = await visitor({ ...PHONE, javaScriptEnabled });
      await consent(page, "/s/numerals");
      const lines = page.locator(".passage > span");
      await expect(lines).toHaveText((await page.locator(".passage").textContent()).split("\n"));
      await expect(lines.first()).toHaveCSS("border-bottom-style", "solid");
      await expect(lines.first()).toHaveCSS("text-indent", "-32px");
    });
  });
}

test("up to a self-saving question, a release transfers under 120 KB", async ({ visitor }) => {
  const page = await visitor();
  const network = await page.context().newCDPSession(page);
  let bytes = 0;
  await network.send("Network.enable");
  network.on("Network.loadingFinished", (event) => (bytes += event.encodedDataLength));
  await page.goto("/s/algorithms");
  await expect(page.getByRole("button", { name: "Begin", exact: true })).toBeVisible();
  const firstPage = bytes;
  await reachFirstQuestion(page);
  await expect(page.getByText("Saves as you type")).toBeVisible();
  console.log(`First page: ${firstPage} bytes. Everything up to a working first question: ${bytes} bytes.`);
  expect(firstPage).toBeGreaterThan(2000);
  // The debug build's script is not optimised for size.
  expect(bytes).toBeLessThan(process.env.GRASP_BINARY?.includes("release") ? 120_000 : 180_000);
});
