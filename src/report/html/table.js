// The table. Rows arrive worst first, and only a page of them is in the document at a time.

const PAGE = 100;
const { rows, curves, layers, enters, notes = [] } = JSON.parse(byId("data").textContent);
rows.forEach((row, rank) => {
  row.rank = rank;
  row.title = [row.file, row.name].filter(Boolean).join(": ");
  row.searched = row.title.toLowerCase();
});
const buckets = rows.reduce((most, row) => Math.max(most, row.histogram?.length ?? 0), 12);

const textColumn = (title, field, kind) => ({ title, field, kind, key: (row) => row[field] });
const numberColumn = (title, field, key = (row) => Math.abs(numberOf(row[field]))) => (
  { title, field, kind: "number", key, greatestFirst: true });

const marginOf = (text) => (text === "untested" ? Infinity : numberOf(text.replace("x", "")));

const columns = [
  { title: "verdict", field: "status", kind: "status", key: (row) => row.rank },
  { ...numberColumn("order", "order"), greatestFirst: false },
  textColumn("file", "file", "name"),
  textColumn("variable", "name", "name"),
  textColumn("type", "type", "faint"),
  textColumn("shape", "shape", "faint"),
  numberColumn("differ", "differ", (row) => row.unlike / row.count),
  numberColumn("min-diff", "minDiff"),
  numberColumn("max-diff", "maxDiff"),
  numberColumn("rel-diff", "relDiff"),
  numberColumn("max-ulp", "maxUlp"),
  { title: "histogram", field: "histogram", draw: (counts) => smallHistogram(counts, buckets) },
  { ...numberColumn("margin", "margin", (row) => marginOf(row.margin)), greatestFirst: false },
  textColumn("judged by", "rule", "faint rule"),
].filter((column) => rows.some((row) => column.field in row));

const view = {
  column: columns[0],
  descending: false,
  ordered: rows,
  statuses: new Set(),
  limit: PAGE,
  open: new Set([rows.find((row) => enters && row.name === enters) ?? rows[0]]
    .filter((row) => row?.lines)),
};

function sortBy(column) {
  view.descending = view.column === column ? !view.descending : Boolean(column.greatestFirst);
  view.column = column;
  const natural = new Intl.Collator("en", { numeric: true }).compare;
  const compare = (x, y) => (typeof x === "string" ? natural(x, y) : (x > y) - (x < y));
  const has = (row) => column.field in row;
  const keyed = rows.filter(has).map((row) => [column.key(row), row]);
  keyed.sort(([x], [y]) => (view.descending ? compare(y, x) : compare(x, y)));
  view.ordered = keyed.map(([, row]) => row).concat(rows.filter((row) => !has(row)));
  showFirstPage();
}

function detailOf(row) {
  const curve = curves[row.curve];
  const lines = [...(row.lines ?? ["No value differs."]), ...(curve ? [curve.summary] : [])];
  const unit = row.type === "packed" ? "steps" : "ULPs";
  const figures = html("div", { class: "figures" },
    row.histogram && histogramChart(row.histogram, unit),
    curve?.points.length > 1 ? envelopeChart(curve) : row.growth && growthChart(row.growth),
    row.map && mapFigure(row.map));
  const content = [...lines.map((line) => html("p", {}, line)), figures];
  return html("tr", { class: "detail" }, html("td", { colspan: columns.length }, ...content));
}

function elementsOf(row) {
  const cells = columns.map(({ field, kind = "", draw = String }) =>
    html("td", { class: kind }, field in row && draw(row[field])));
  const toggle = () => {
    if (view.open.delete(row)) {
      element.nextSibling.remove();
    } else {
      view.open.add(row);
      element.after(detailOf(row));
    }
    element.setAttribute("aria-expanded", view.open.has(row));
  };
  const element = html("tr", {
    class: `row ${row.status}`,
    tabindex: 0,
    "aria-expanded": view.open.has(row),
    onclick: toggle,
    onkeydown: (event) => event.key === "Enter" && toggle(),
  }, ...cells);
  return view.open.has(row) ? [element, detailOf(row)] : [element];
}

function matchingRows() {
  const words = byId("search").value.toLowerCase().split(" ");
  return view.ordered.filter((row) =>
    (!view.statuses.size || view.statuses.has(row.status)) &&
    words.every((word) => row.searched.includes(word)));
}

function showRows() {
  const matching = matchingRows();
  const shown = matching.slice(0, view.limit);
  byId("rows").replaceChildren(...shown.flatMap(elementsOf));
  const hidden = rows.length - matching.length;
  byId("shown").textContent =
    `Showing ${countText(shown.length)} of ${countText(matching.length)}` +
    (hidden ? `; the filter hides ${countText(hidden)}.` : ".");
  byId("more").hidden = shown.length === matching.length;
  columns.forEach((column, i) => {
    const direction = view.descending ? "descending" : "ascending";
    byId("titles").children[i].ariaSort = column === view.column ? direction : null;
  });
  for (const button of byId("standings").children)
    button.setAttribute("aria-pressed", view.statuses.has(button.className));
}

function showUpTo(limit) {
  view.limit = limit;
  showRows();
}

const showFirstPage = () => showUpTo(PAGE);

function reveal(row) {
  view.statuses.clear();
  view.open.add(row);
  // A filter spares listing all the rows before one that is far down.
  byId("search").value = view.ordered.indexOf(row) < PAGE ? "" : row.title;
  const place = matchingRows().indexOf(row);
  showUpTo(Math.max(PAGE, place + 1));
  const element = byId("rows").querySelectorAll(".row")[place];
  element.focus();
  element.nextSibling.scrollIntoView({ block: "nearest" });
}

function showGallery() {
  const cards = rows.filter((row) => row.map).map((row) =>
    html("button", { class: row.status, title: row.title, onclick: () => reveal(row) },
      mapCanvas(row.map),
      html("span", { class: "name" }, row.title),
      html("span", { class: "faint" }, html("span", { class: "status" }, row.status),
        // Another plane may differ by more.
        row.map.plane.length && !row.map.passed ? ` at ${planeText(row.map)}`
          : numberOf(row.map.greatest) > 0 && ` up to ${sizeText(row.map, 0)}`)));
  byId("gallery").replaceChildren(...cards);
  byId("maps").hidden = !cards.length;
}

function start() {
  for (const column of columns) {
    const title = column.key
      ? html("button", { onclick: () => sortBy(column) }, column.title) : column.title;
    byId("titles").append(html("th", { class: column.kind === "number" ? "number" : "" }, title));
  }
  const counts = new Map();
  for (const { status } of rows) counts.set(status, (counts.get(status) ?? 0) + 1);
  for (const [status, count] of counts) {
    const onclick = () => {
      if (!view.statuses.delete(status)) view.statuses.add(status);
      showFirstPage();
    };
    byId("standings").append(
      html("button", { class: status, onclick }, `${countText(count)} ${status}`));
  }
  byId("search").addEventListener("input", showFirstPage);
  byId("more").addEventListener("click", () => showUpTo(view.limit + 5 * PAGE));
  for (const id of ["linear", "flip"]) {
    byId(id).addEventListener("change", showGallery);
    byId(id).addEventListener("change", showRows);
  }
  byId("notes").hidden = !notes.length;
  byId("notes").querySelector("summary").textContent = `Notes (${countText(notes.length)})`;
  byId("notes").querySelector("pre").textContent = notes.join("\n");
  byId("layers").hidden = !layers;
  if (layers) byId("layers").append(growthChart(layers, "error enters"));
  showGallery();
  const byOrder = columns.find((column) => column.field === "order");
  if (enters) for (const status of counts.keys()) if (status !== "identical") view.statuses.add(status);
  if (byOrder) sortBy(byOrder);
  else showRows();
  document.querySelector("main").hidden = !rows.length;
}

start();
