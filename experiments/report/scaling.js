// The section on scaling studies and profiled runs.

function scalingChart({rows, forecast = [], scaling}, measure) {
  const cores = row => row.ranks * row.threads;
  const several = name => distinct(rows.map(row => row[name])).length > 1;
  const hueOf = row =>
    [several("partitioner") && row.partitioner, several("threads") && `${row.threads}-thread ranks`]
      .filter(Boolean)
      .join(", ");
  // On one rank there is no partition, so that point starts every partitioner's line.
  const partitioners = distinct(rows.map(row => row.partitioner));
  const measured = rows.flatMap(row =>
    row.ranks === 1 ? partitioners.map(partitioner => ({...row, partitioner})) : [row],
  );
  const pointOf = (row, kind) => ({
    series: [hueOf(row), kind].filter(Boolean).join(": "),
    hue: hueOf(row),
    x: cores(row),
    y: row[measure],
    dashed: kind === "forecast",
    hollow: row.oversubscribed,
    details: {kind, ranks: row.ranks, threads: row.threads, oversubscribed: row.oversubscribed},
  });
  const points = [...measured.map(row => pointOf(row, "measured")), ...forecast.map(row => pointOf(row, "forecast"))];
  const ideal = x =>
    ({
      speedup: x / cores(rows[0]),
      efficiency: 1,
      seconds: rows[0].seconds * (scaling === "weak" ? 1 : cores(rows[0]) / x),
    })[measure];
  if (ideal(1))
    points.push(...distinct(points.map(point => point.x)).map(x => ({series: "ideal", faint: true, x, y: ideal(x)})));
  const logY = measure === "efficiency" ? 0 : measure === "speedup" ? 2 : 10;
  return lineChart(points, {x: "cores", y: measure, logX: 2, logY});
}

function phasesChart(phases, choice) {
  const rows = phases.filter(({phase}) => choice === "all phases" || !["load", "partition"].includes(phase));
  return stackedBars(
    rows.map(({layout, phase, seconds}) => ({layout, phase, ...seconds})),
    "mean",
    "seconds, mean over ranks",
  );
}

function forecastShares(forecast) {
  return stackedBars(
    forecast.flatMap(row =>
      ["compute", "halo", "allreduce"].map(phase => ({
        layout: `${row.ranks}x${row.threads} ${row.partitioner}`,
        phase,
        kind: "forecast",
        percent: (100 * row[phase]) / row.seconds,
      })),
    ),
    "percent",
    "forecast share of the time, %",
  );
}

const trafficNote = "Bytes that MPI carried from rank to rank while the program ran, collectives aside.";

function* scalingStudies(records) {
  for (const record of records.filter(({command, results}) => command === "scale" && results.rows)) {
    const {rows, phases, traffic, forecast, scaling} = record.results;
    const title = titleOf(record);
    const note =
      (rows.some(row => row.oversubscribed)
        ? "Hollow points are oversubscribed: they had more threads than processors. "
        : "") + (forecast ? "Dashed lines are forecasts, not measurements." : "");
    yield () =>
      chartCard(
        `${title}: ${scaling} scaling`,
        note,
        ["speedup", "efficiency", "seconds", "mpi_bytes", "peak_rank_mb"],
        measure => scalingChart(record.results, measure),
      );
    yield () =>
      chartCard(
        `${title}: time`,
        "Layouts are ranks x threads. Point at a bar for the least and greatest over ranks.",
        ["the program", "all phases"],
        choice => phasesChart(phases, choice),
      );
    const layouts = traffic.map(({layout}) => layout).reverse();
    if (traffic.length)
      yield () =>
        chartCard(`${title}: traffic`, trafficNote, layouts, name =>
          trafficMatrix(traffic.find(({layout}) => layout === name)),
        );
    if (forecast)
      yield () => chartCard(`${title}: forecast`, "A forecast, not a measurement.", [], () => forecastShares(forecast));
    yield () => tableCard(`${title}: measured`, "", rows);
  }
  // The runs of a study have their place above; a few profiled ones without a study get theirs here.
  const profiled = records.some(({command}) => command === "scale")
    ? []
    : records.filter(record => record.results.profile && record.ranks > 1);
  for (const [title, own] of groupBy(profiled, titleOf)) {
    const layouts = groupBy(
      own.sort((a, b) => b.ranks - a.ranks),
      record => `${record.ranks}x${record.threads} ${record.options.partitioner ?? "metis"}`,
    );
    yield () =>
      chartCard(`${title}: traffic`, trafficNote, [...layouts.keys()], name =>
        trafficMatrix(layouts.get(name)[0].results.profile.traffic),
      );
  }
}
