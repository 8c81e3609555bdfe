const form = document.querySelector("form");
const fits = (element, wanted) =>
  Object.entries(element.dataset).every(([name, value]) => !wanted[name] || wanted[name] === value);

function filter() {
  const wanted = Object.fromEntries(new FormData(form));
  for (const element of document.querySelectorAll("[data-check], details")) element.hidden = !fits(element, wanted);
  for (const row of document.querySelectorAll("tbody tr")) {
    row.hidden = !fits(row, wanted) || !row.querySelector("td:not([hidden]) details:not([hidden])");
  }
  document.querySelector("#nothing").hidden = Boolean(document.querySelector("tbody tr:not([hidden])"));
}

form.addEventListener("change", filter);
form.addEventListener("reset", () => setTimeout(filter));
form.hidden = false;
filter();
