// Fills the page. A section yields functions that each make one card, so that one odd record spoils only its own.

async function showReport() {
  const {title, records} = JSON.parse(document.getElementById("records").textContent);
  const failed = records.filter(record => record.failure).length;
  const some = items => items.slice(0, 4).join(", ") + (items.length > 4 ? ` and ${items.length - 4} more` : "");
  document.title = title;
  document.body.append(
    element("h1", {}, title),
    element(
      "p",
      {},
      `${records.length} record${records.length === 1 ? "" : "s"}${failed ? ` (${failed} failed)` : ""} of lockstep ` +
        `${some(distinct(records.map(record => record.version)))}, from ${some(
          distinct(records.flatMap(record => record.hosts)),
        )}.`,
    ),
  );
  const main = document.body.appendChild(element("main"));
  const withResults = records.filter(record => record.results).sort((a, b) => collator.compare(titleOf(a), titleOf(b)));
  for (const [heading, section] of [
    ["Training", trainingCurves],
    ["Cost against size", roundsAgainstSize],
    ["Designed against learned", designedAgainstLearned],
    ["Scaling", scalingStudies],
    ["Replays", replays],
    ["Tables", tables],
  ]) {
    const cards = element("div", {className: "cards"});
    try {
      for (const make of section(withResults, records))
        cards.append(await Promise.resolve().then(make).catch(problemOf));
    } catch (error) {
      cards.append(problemOf(error));
    }
    const className = cards.querySelector(".wide, .card + .card") ? "wide" : "";
    if (cards.hasChildNodes()) main.append(element("section", {className}, element("h2", {}, heading), cards));
  }
}

const reportShown = showReport();
