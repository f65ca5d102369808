// Added to each page: as it is left, reports what its own libraries hold to the benchmark's server.
/* global $ */
addEventListener("pagehide", () => {
  const values = (selector) => $(selector).get().map((field) => $(field).val());
  const checked = (selector) => $(selector).get().map((box) => box.checked);
  const table = (selector) => {
    const api = $(selector).DataTable();
    return { search: api.search(), order: api.order()[0].slice(0, 2), page: api.page(), shown: api.columns().visible().toArray() };
  };
  const states = {
    "advanced.html": () => ({
      lists: values("select.select2").slice(0, 4),
      dual_list: values(".duallistbox")[0],
      masks: values("[data-mask]"),
      colour: values(".my-colorpicker1")[0],
      date: values("#reservationdate input")[0],
      range: values("#reservation")[0],
      boxes: checked("[id^=checkboxPrimary], [id^=radioPrimary]"),
      switches: checked("[data-bootstrap-switch]"),
      login: values("#exampleInputEmail1, #exampleInputPassword1"),
      step: $(".step.active").data("target"),
    }),
    "data.html": () => ({ plain: table("#example2"), full: table("#example1") }),
    "compose.html": () => ({
      header: values("[placeholder='To:'], [placeholder='Subject:']"),
      text: $(".note-editable").text().trim(),
      bold: $(".note-editable b").text(),
      attached: $("[name=attachment]")[0].files[0]?.name,
      sent: window.sendWasPressed === true,
    }),
  };
  navigator.sendBeacon("/", JSON.stringify(states[location.pathname.split("/").pop()]()));
});
$("button:contains(Send)").on("click", () => (window.sendWasPressed = true));
