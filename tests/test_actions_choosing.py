"""select, check and fill leave the page as asked, or say what it holds instead."""

import pytest
from support import INJECTION, ref_in

# The list is drawn at the end of the body, as a portal is, and only once it is asked for.
COMBOBOX = """<button id=box role=combobox aria-expanded=false>Pick one</button>
<p>One</p><p>Two</p><p>Three</p><p>Four</p><script>
box.onclick = () => setTimeout(() => {
  box.ariaExpanded = true;
  const list = document.body.appendChild(document.createElement('ul'));
  list.innerHTML = ['New York', 'New Delhi', 'Oslo'].map((x) => `<li role=option>${x}`).join('');
  list.onclick = (e) => { box.textContent = %s; box.ariaExpanded = false; list.remove() };
}, 100)</script>"""
AUTOCOMPLETE = """<input id=box role=combobox aria-label=Pick value=Bern><ul id=list></ul><script>
box.oninput = async () => {
  const names = await (await fetch('/names')).json();
  list.innerHTML = names.filter((x) => box.value && x.startsWith(box.value))
    .map((x) => `<li role=option>${x}`).join('');
};
list.onclick = (e) => { box.value = e.target.textContent; list.innerHTML = 'chosen' }</script>"""
# Built as select2 is: a clipped select, a stand-in, and a search box that opens with the list.
SEARCHABLE = """<select id=real aria-hidden=true tabindex=-1 multiple
  style="position:absolute;width:1px;height:1px;clip:rect(0 0 0 0)">
<option>Ohio<option selected>Texas<option>Utah</select>
<span id=box role=combobox tabindex=0 aria-expanded=false>Pick: Texas</span>
<div id=drop hidden><input id=search type=search><ul id=list></ul></div><script>
const draw = () => list.innerHTML = [...real.options].filter((o) => o.text.includes(search.value))
  .slice(0, 2).map((o) => `<li role=option value=${o.index}>${o.text}`).join('');
box.onmousedown = (e) => {
  e.preventDefault(); box.ariaExpanded = true; drop.hidden = false; draw(); search.focus() };
search.oninput = draw;
list.onmouseup = (e) => {
  real[e.target.value].selected ^= true; box.ariaExpanded = false; drop.hidden = true;
  search.value = ''; box.textContent = 'Pick: ' + [...real.selectedOptions].map((o) => o.text) };
</script>"""


def native(options, attributes=""):
    return f"""<select aria-label=Pick {attributes}><option>-{options}</select><p id=out></p>
    <script>onchange = ({{target}}) => out.textContent = `sent ${{[...target.selectedOptions].map(
    (o) => o.value)}}.`</script>"""


def select(agent, html, value):
    return agent.do("select", ref=ref_in(agent.visit(html), "Pick"), value=value)


def refused(agent, code, html, value):
    return agent.fails(code, "select", ref=ref_in(agent.visit(html), "Pick"), value=value)


@pytest.mark.parametrize(
    ("options", "value", "sent"),
    [
        ("<option value=2>1<option value=1>2", "2", "1"),
        ("<option value=fr>France", "fr", "fr"),
        ("<option value=fr>France", " FRANCE ", "fr"),
        ("<option value=l>Large (+$2)<option value=xl>Extra Large", "Large", "l"),
        ("<option value=no>🇳🇴 Norway", "Norway", "no"),
    ],
)
def test_an_option_is_found_by_its_label_first(agent, options, value, sent):
    assert f"sent {sent}." in select(agent, native(options), value)


@pytest.mark.parametrize(
    ("code", "options", "value"),
    [
        ("no_such_option", "<option>Female", "Male"),
        ("no_such_option", "<option>Guinea-Bissau<option>Papua New Guinea", "Guinea"),
        ("no_such_option", "<option hidden>Admin", "Admin"),
        ("ambiguous_option", "<option value=1>Paris<option value=2>Paris", "Paris"),
        ("ambiguous_option", "<option>Paris, France<option>Paris, Texas", "Paris"),
        ("disabled", "<option disabled>Sold out", "Sold out"),
        ("invalid_parameter", "<option>A<option>B", ["A", "B"]),
    ],
)
def test_a_doubtful_option_is_not_chosen(agent, code, options, value):
    refused(agent, code, native(options), value)
    assert "sent" not in agent.do("snapshot")


@pytest.mark.parametrize("value", ["A, C", ["A", "C"]])
def test_several_options(agent, value):
    assert "sent A,C." in select(agent, native("<option>A<option>B<option>C", "multiple"), value)


def test_a_select_that_resets_itself_reports_its_true_value(agent):
    html = """<select aria-label=Pick onchange="setTimeout(() => value = 'Basic', 100)">
        <option>Basic<option>Pro</select>"""
    assert "Basic" in refused(agent, "value_mismatch", html, "Pro")


def test_an_option_that_moves_to_the_other_list_was_chosen(agent):
    html = """<select aria-label=Pick multiple onchange="taken.append(selectedOptions[0])">
        <option>A<option>B</select><select id=taken aria-label=Taken multiple></select>"""
    assert "options: B" in select(agent, html, "B")


def test_a_select_that_drops_its_prompt_keeps_the_choice(agent):
    assert "sent B." in select(agent, native("<option>A<option>B", "oninput=remove(0)"), "B")


def test_a_select_that_navigates_shows_the_new_page(agent, site):
    site.add("/sorted", "Cheapest first")
    assert "Cheapest" in select(agent, native("<option>A", "onchange=\"location='/sorted'\""), "A")


def test_a_combobox_whose_options_appear_on_click(agent):
    assert "combobox Oslo" in select(agent, COMBOBOX % "e.target.textContent", "Oslo")


def test_a_combobox_that_takes_another_option_is_a_failure(agent):
    assert "New York" in refused(agent, "value_mismatch", COMBOBOX % "'New York'", "New Delhi")


def test_a_missing_option_lists_those_on_offer_screened(agent):
    assert "New York, New Delhi, Oslo" in refused(agent, "no_such_option", COMBOBOX % 0, "Rome")
    hostile = (COMBOBOX % 0).replace("'Oslo'", f"`{INJECTION}`")
    assert "pat@example.test" not in refused(agent, "no_such_option", hostile, "Rome")


def test_options_that_come_from_a_request(agent, site):
    site.add("/names", '["Oslo", "Osaka"]', delay=0.2)
    reply = select(agent, AUTOCOMPLETE, "Osaka")
    assert '="Osaka"' in reply and "chosen" in reply


def test_a_failed_search_puts_the_old_text_back(agent, site):
    site.add("/names", "[]")
    refused(agent, "no_such_option", AUTOCOMPLETE, "Rome")
    assert '="Bern"' in agent.do("snapshot")


def test_a_searchable_list_adds_to_its_choices(agent):
    assert "Pick: Texas,Utah" in select(agent, SEARCHABLE, "Utah")


def test_choosing_what_is_already_chosen_keeps_it(agent):
    select(agent, SEARCHABLE, "Texas")
    assert "Pick: Texas" in agent.do("snapshot")


def test_a_list_with_no_aria(agent):
    html = """<div id=box onclick="list.hidden = false">Pick</div><div id=list hidden
        onclick="box.textContent = event.target.textContent; hidden = true"><p>Red<p>Blue</div>"""
    assert "clickable Blue" in select(agent, html, "Blue")


def test_a_datalist(agent):
    html = "<input aria-label=Pick list=all><datalist id=all><option>Oslo</datalist>"
    assert '="Oslo"' in select(agent, html, "Oslo")


def test_select_does_not_press_a_plain_button(agent):
    refused(agent, "wrong_element", "<button onclick=remove()>Pick</button>", "A")
    assert "Pick" in agent.do("snapshot")


BOX = "<span style='display:inline-block;width:20px;height:20px;border:1px solid;%s'></span>"


@pytest.mark.parametrize(
    "html",
    [
        "<label><input type=checkbox>Agree</label>",
        f"<label><input type=checkbox hidden>{BOX}Agree</label>",
        "<input id=it type=checkbox style=opacity:0;position:absolute;z-index:-1>"
        "<label for=it>Agree to <a href=/terms>the terms of this long contract</a></label>",
        "<span style=position:relative;display:inline-block onclick=firstChild.checked^=1>"
        "<input type=checkbox aria-label=Agree style=opacity:0;position:absolute>"
        f"{BOX % 'position:relative'}</span>",
        "<p role=switch aria-checked=false onclick=\"ariaChecked=ariaChecked=='false'\">Agree</p>",
    ],
)
def test_checking_is_idempotent_however_the_box_is_drawn(agent, html):
    box = ref_in(agent.visit(html), "Agree")
    for wanted in (True, True, False):
        agent.do("check", ref=box, checked=wanted)
        assert (" checked}" in agent.do("snapshot")) == wanted


def test_a_partly_ticked_box_can_be_cleared(agent):
    page = agent.visit("<input id=it type=checkbox title=All><script>it.indeterminate=1</script>")
    assert "checkbox All}" in agent.do("check", ref=ref_in(page, "All"), checked=False)


def test_a_box_that_will_not_change_is_a_failure(agent):
    page = agent.visit(
        """<input type=checkbox title=Stuck onclick="return false"><button>Plain</button>
        <input type=radio title=Only checked>"""
    )
    assert "unchecked" in agent.fails("value_mismatch", "check", ref=ref_in(page, "Stuck"))
    agent.fails("wrong_element", "check", ref=ref_in(page, "Plain"))
    agent.fails("wrong_element", "check", ref=ref_in(page, "Only"), checked=False)


def test_fill_takes_every_kind_of_field_in_one_cheatcode(agent):
    page = agent.visit(
        "<input title=Name><input type=date title=Born><input type=checkbox title=News>"
        f"<select title=Size><option>S<option>L</select>{COMBOBOX % 'e.target.textContent'}"
    )
    values = {"Name": "Ada; L.", "Born": "1815-12-10", "News": "yes", "Size": "L", "Pick": "Oslo"}
    fields = "; ".join(f"{ref_in(page, name)}={value}" for name, value in values.items())
    (result,) = agent.browser.run(f'[browser:fill fields="{fields}" /]')
    for shown in ("Filled 5 fields", '="Ada; L."', "1815-12-10", "News checked", '="L"', "Oslo"):
        assert shown in result["text"]


def test_fill_says_how_far_it_got(agent):
    page = agent.visit("<input title=One><input title=Two disabled><input title=Three>")
    one, two, three = (ref_in(page, name) for name in ("One", "Two", "Three"))
    error = agent.fails("disabled", "fill", fields={one: "a", two: "b", three: "c"})
    assert f"Filled {one}; stopped at {two}." in error


def test_fill_notices_a_field_that_a_later_one_reset(agent):
    page = agent.visit(
        """<input id=town title=Town>
        <select title=Country onchange="town.value = ''"><option>A<option>B</select>"""
    )
    fields = {ref_in(page, "Town"): "Oslo", ref_in(page, "Country"): "B"}
    assert "undone" in agent.fails("value_mismatch", "fill", fields=fields)


def test_fill_cut_short_by_a_dialog_is_no_success(agent):
    page = agent.visit("<input type=checkbox title=One onclick=confirm('Sure?')><input title=Two>")
    fields = {ref_in(page, "One"): "true", ref_in(page, "Two"): "b"}
    assert "Sure?" in agent.fails("dialog_open", "fill", fields=fields)
