// What the report shows of records, section by section.

const spreadNote = "Lines are medians; bands run from the least to the greatest over seeds.";
const programOf = ({command, options}) =>
  String(options.algorithm ?? options.model ?? options.program ?? options.problem ?? command);
const inputOf = ({command, options}) =>
  String((command === "distinguish" ? options.graphs : (options.graph ?? options.data ?? options.file)) ?? "");
const titleOf = record => programOf(record) + (inputOf(record) && ` on ${inputOf(record)}`);
const measuresIn = (rows, names) => names.filter(name => rows.some(row => Number.isFinite(row[name])));

function* trainingCurves(records) {
  for (const [data, own] of groupBy(
    records.filter(record => record.results.losses?.length),
    inputOf,
  )) {
    yield () => {
      const runs = nameSeries(
        own.map(record => ({program: programOf(record), options: optionsOf(record), losses: record.results.losses})),
      );
      const points = withSpread(
        runs.flatMap(({series, losses}) => losses.map((y, epoch) => ({series, x: epoch + 1, y}))),
      );
      const dots = runs.some(run => run.losses.length === 1);
      return chartCard(data, spreadNote, [], () => lineChart(points, {x: "epoch", y: "training loss", logY: 10, dots}));
    };
  }
}

function* roundsAgainstSize(_, allRecords) {
  const runRecords = allRecords.filter(record => record.command === "run" && !record.results?.dry_run);
  for (const [family, familyRecords] of groupBy(runRecords, record => generatorOf(inputOf(record))?.name)) {
    const own = familyRecords.filter(record => record.results);
    if (distinct(own.map(record => record.results.nodes)).length < 2) continue;
    const parameters = listGraphParameters(own);
    const hasFailed = ({results}) => !results.finished || results.valid === false;
    const notes = [spreadNote];
    if (own.some(hasFailed))
      notes.push("Hollow points include failed runs: invalid ones, or capped ones, whose cost is a lower bound.");
    if (own.length < familyRecords.length)
      notes.push(`Not drawn: ${familyRecords.length - own.length} of ${familyRecords.length} runs gave no result.`);
    const chartOf = measure => {
      const timed = measure === "seconds";
      const runs = own.map((record, index) => {
        const {algorithm, graph, ...options} = optionsOf(record);
        const {nodes, seconds, ranks, threads} = record.results;
        return {
          program: family ? algorithm : titleOf(record),
          x: nodes,
          y: timed ? seconds.run : record.results[measure],
          failureCount: Number(hasFailed(record)),
          options: {...parameters[index], ...options, ...(timed && {ranks, threads})},
        };
      });
      return lineChart(withSpread(nameSeries(runs, timed ? new Set() : layoutOptions, findSizeParameters(parameters))), {
        x: "nodes",
        y: measure,
        logX: 10,
        logY: 10,
      });
    };
    yield () =>
      chartCard(
        family ? `${family} graphs` : "Graphs from files",
        notes.join(" "),
        ["rounds", "messages", "bits", "seconds"],
        chartOf,
      );
  }
}

function* designedAgainstLearned(records) {
  const rows = records
    .filter(record => record.command === "compare")
    .flatMap(record => {
      const {sizes, families, ...options} = optionsOf(record);
      return record.results.rows.map(row => ({
        ...row,
        problem: programOf(record),
        options: row.kind === "learned" ? {...options, stops: row.stops, trained_on: row.trained_on} : {},
      }));
    });
  for (const [title, own] of groupBy(rows, row => [row.problem, row.family].filter(Boolean).join(" on "))) {
    const runs = nameSeries(
      own.map(row => ({
        row,
        program: `${row.program} (${row.kind})`,
        options: row.options,
        x: row.nodes,
        dashed: row.kind === "learned",
        failureCount: row.unfinished,
      })),
    );
    const note =
      "Learned programs are dashed." +
      (own.some(row => row.unfinished > 0)
        ? " Hollow points have unfinished runs, which count as invalid and are left out of cost and quality."
        : "");
    for (const [topic, logY, names] of [
      ["answers", 0, ["valid_fraction", "node_accuracy", "quality"]],
      ["cost", 10, ["rounds", "messages", "bits", "seconds"]],
    ]) {
      const chartOf = y =>
        lineChart(withSpread(runs.map(run => ({...run, y: run.row[y]}))), {x: "nodes", y, logX: 10, logY});
      const measures = measuresIn(own, names);
      if (measures.length)
        yield () => chartCard(`${title}: ${topic}`, note, measures, chartOf);
    }
  }
}

function* replays(records) {
  for (const record of records.filter(({results}) => results.replay))
    yield () => replayCard(titleOf(record), record.results.replay);
}

function* tables(records, all) {
  for (const record of records.filter(({command, results}) => command !== "scale" && Array.isArray(results.rows))) {
    yield () =>
      tableCard(
        `${record.command} ${programOf(record) === record.command ? inputOf(record) : titleOf(record)}`,
        `Seed ${record.seed}.`,
        record.results.rows.map(row => flat(row)),
      );
  }
  const brief = record => {
    const {valid, rounds, messages, test_metric} = record.results ?? {};
    return {
      command: record.command,
      program: programOf(record),
      input: inputOf(record),
      seed: record.seed,
      ranks: record.ranks,
      valid,
      rounds,
      messages,
      test_metric,
      seconds: record.seconds,
      failure: record.failure,
    };
  };
  const inOrder = all
    .map(record => ({record, row: brief(record)}))
    .sort((a, b) =>
      ["command", "program", "input", "seed"].reduce(
        (order, name) => order || collator.compare(a.row[name], b.row[name]),
        0,
      ),
    );
  yield () =>
    tableCard(
      "All runs",
      "The CSV has every option and figure.",
      inOrder.map(({row}) => row),
      inOrder.map(({record}) => flat(record)),
    );
}
