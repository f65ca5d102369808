document.querySelector("#search")?.addEventListener("input", (event) => {
  const rows = [...document.querySelectorAll("tbody tr")];
  const wanted = event.target.value.toLowerCase();
  for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  const found = rows.filter((row) => !row.hidden).length;
  document.querySelector("#count").textContent = `${found} of ${rows.length} products`;
});

const receipt = document.querySelector("#receipt");
if (receipt) {
  const order = new URLSearchParams(location.search);
  const wrapping = order.has("gift") ? ", gift wrapped" : "";
  receipt.textContent = `One copper kettle, ${order.get("size")}${wrapping}, for ${order.get("name")}.`;
}
