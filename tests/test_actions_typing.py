"""What is typed is read back, wherever the field is and whatever the page does to it."""

import pytest
from busy38_browser.actions.agreement import agrees, in_field_format
from support import INJECTION, ref_in

# As React does it: a value set through the element's own property raises no change.
CONTROLLED = """<p id=out></p><script>
const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value');
let known = it.value;
Object.defineProperty(it, 'value', {
  get() { return native.get.call(it) }, set(value) { native.set.call(it, known = value) } });
document.addEventListener('input', () => {
  if (it.value !== known) out.textContent = `state ${known = it.value}.`;
})</script>"""


def type_into(agent, html, text, **params):
    return agent.do("type", ref=ref_in(agent.visit(html), "Field"), text=text, **params)


def refused(agent, code, html, text):
    return agent.fails(code, "type", ref=ref_in(agent.visit(html), "Field"), text=text)


@pytest.mark.parametrize("slowly", [False, True])
@pytest.mark.parametrize("text", ["new", "é", "日本語 🙂"])
def test_typing_replaces_the_value(agent, text, slowly):
    assert f'="{text}"' in type_into(agent, "<input title=Field value=old>", text, slowly=slowly)


def test_typing_nothing_empties_the_field(agent):
    assert "Field}" in type_into(agent, "<input title=Field value=old>", "")


@pytest.mark.parametrize(
    "field",
    [
        "<input title=Field value=old>",
        "<input title=Field type=email value=old>",
        "<textarea title=Field>old</textarea>",
        "<div title=Field contenteditable><p>old</p></div>",
    ],
)
def test_typing_can_append(agent, field):
    assert '="older"' in type_into(agent, field, "er", clear=False)


def test_submit_shows_the_next_page(agent, site):
    site.add("/results", "Three results", delay=0.2)
    reply = type_into(agent, "<form action=/results><input name=q title=Field>", "cat", submit=True)
    assert "Three results" in reply
    assert "/results?q=cat" in site.paths


def test_a_line_break_does_not_submit(agent, site):
    assert '="a b"' in type_into(agent, "<form action=/sent><input title=Field>", "a\nb")
    assert r'="a\nb"' in type_into(agent, "<textarea title=Field></textarea>", "a\r\nb")
    assert not any(path.startswith("/sent") for path in site.paths)


@pytest.mark.parametrize(
    ("kind", "text", "held"),
    [
        ("text", "Ada", "Ada"),
        ("number", "12.5", "12.5"),
        ("range", "4", "4"),
        ("date", "2027-01-31", "2027-01-31"),
        ("time", "8:22 PM", "20:22"),
        ("datetime-local", "2027-01-31 14:30", "2027-01-31T14:30"),
        ("color", "#FF8800", "#ff8800"),
    ],
)
def test_a_controlled_input_takes_the_value(agent, kind, text, held):
    html = f"<input id=it title=Field type={kind}>{CONTROLLED}"
    assert f"state {held}." in type_into(agent, html, text)


@pytest.mark.parametrize(
    ("attributes", "text", "held"),
    [
        ("type=range max=10 step=5 value=0", "4", "5"),
        ("type=range max=3", "4", "3"),
        ("maxlength=3", "abcdef", "abc"),
        ("value=fixed oninput=\"value='fixed'\"", "other", "fixed"),
        ("oninput=\"setTimeout(() => value = 'late', 100)\"", "other", "late"),
        ("oninput=\"value = value.replace('.', '')\"", "1.5", "15"),
    ],
)
def test_a_value_that_the_page_changed_is_a_failure(agent, attributes, text, held):
    assert f"Field {held}" in refused(
        agent, "value_mismatch", f"<input title=Field {attributes}>", text
    )


@pytest.mark.parametrize(
    ("code", "field", "cause"),
    [
        ("disabled", "<input title=Field disabled>", "disabled"),
        ("readonly", "<input title=Field readonly>", "read-only"),
        ("wrong_element", "<button>Field</button>", "takes no text"),
        ("bad_format", "<input title=Field type=date>", "2027-01-31"),
        ("value_mismatch", "<input title=Field type=number>", "did not keep"),
    ],
)
def test_a_field_that_cannot_take_the_text_names_the_cause(agent, code, field, cause):
    assert cause in refused(agent, code, field, "03/04/2027")


def test_a_rewritten_value_is_screened(agent):
    html = f'<input title=Field size=120 oninput="value = `{INJECTION}`">'
    assert "pat@example.test" not in refused(agent, "value_mismatch", html, "hello")


def test_a_failed_read_back_shows_no_unseen_text(agent):
    html = """<div title=Field contenteditable
        oninput="innerHTML = 'plain <span style=color:#fff>unseen words</span>'"></div>"""
    error = refused(agent, "value_mismatch", html, "hello")
    assert "plain" in error and "unseen" not in error


def test_a_mask_that_understands_only_keys(agent):
    html = """<input id=it title=Field><script>let digits = '';
        const draw = () => it.value = '(___) ___-____'.replace(/_/g,
          ((n) => () => digits[n++] ?? '_')(0));
        it.onkeydown = (e) => { e.preventDefault();
          digits = e.key === 'Backspace' ? '' : digits + e.key.replace(/\\D/g, ''); draw() };
        it.oninput = draw</script>"""
    assert '="(555) 010-2030"' in type_into(agent, html, "5550102030")


def test_a_code_spread_over_several_boxes(agent):
    box = '<input title=Field maxlength=1 oninput="value && nextElementSibling?.focus()">'
    reply = type_into(agent, box * 4, "1234")
    assert all(f'="{digit}"' in reply for digit in "1234")


def test_an_inline_completion_is_no_mismatch(agent):
    html = """<input title=Field oninput="if (value === 'Fra')
        { value = 'France'; setSelectionRange(3, 6) }">"""
    assert '="France"' in type_into(agent, html, "Fra")


@pytest.mark.parametrize("delay", [0, 150])
def test_an_editor_that_renders_late_holds_the_exact_text(agent, delay):
    html = f"""<div id=it title=Field contenteditable>draft</div><script>
        it.oninput = () => {{ const text = it.innerText;
          setTimeout(() => it.innerHTML = `<p>${{text}}</p>`, {delay}) }}</script>"""
    assert '="Hello, bookkeeper"' in type_into(agent, html, "Hello, bookkeeper")


def test_a_field_that_is_replaced_as_it_is_typed_in(agent):
    html = """<div oninput="innerHTML = `<input name=q title=Field value='${event.target.value}'>`">
        <input name=q title=Field></div>"""
    assert '="whole word"' in type_into(agent, html, "whole word")


def test_a_field_that_leaves_is_not_vouched_for(agent):
    html = "<input title=Field oninput=\"if (value === '42') outerHTML = 'Thanks'\">"
    reply = type_into(agent, html, "42")
    assert "Thanks" in reply and "could not be read back" in reply


def test_a_slider_drawn_by_script(agent):
    html = """<div role=slider tabindex=0 aria-label=Field aria-valuenow=1
        style=width:90px;height:20px;background:#888 onkeydown="ariaValueNow =
        Math.min(6, +ariaValueNow + (event.key === 'ArrowUp' ? 1 : -1))"></div>"""
    assert '="4"' in type_into(agent, html, "4")
    assert "Field 6" in refused(agent, "value_mismatch", html, "9")


def test_a_field_under_a_dialog_is_not_typed_in(agent):
    page = agent.visit(
        """<input title=Field><button onclick=box.showModal()>Open</button>
        <dialog id=box><button>Close</button></dialog>"""
    )
    close = ref_in(agent.do("click", ref=ref_in(page, "Open")), "Close")
    field = ref_in(page, "Field")
    assert f"ref {close}" in agent.fails("covered", "type", ref=field, text="x")
    assert f"ref {close}" in agent.fails("covered", "fill", fields={field: "x"})


FORM = """<input aria-label=Name><select aria-label=Size><option>S<option>L</select>
    <label><input type=checkbox>Gift</label><button onclick="
    const all = getRootNode().querySelectorAll('input, select');
    textContent = `${all[0].value}/${all[1].value}/${all[2].checked}`">Send</button>"""


@pytest.mark.parametrize(
    "place", ["frame", "cross-site frame", "nested frames", "far frame", "open", "closed"]
)
def test_a_form_works_wherever_it_is(agent, site, other_site, place):
    def frame(server, html):
        return f"<iframe width=600 src={server.page(html)}></iframe>"

    host = {
        "frame": frame(site, FORM),
        "cross-site frame": frame(other_site, FORM),
        "nested frames": frame(other_site, frame(site, FORM)),
        "far frame": "<div style=height:3000px></div>" + frame(other_site, FORM),
    }.get(place, f"<div><template shadowrootmode={place}>{FORM}</template></div>")
    page = agent.visit(f"<input aria-label=Outer autofocus>{host}")
    agent.do("type", ref=ref_in(page, "Name"), text="Ad")
    agent.do("press", key="a")
    agent.do("select", ref=ref_in(page, "Size"), value="L")
    agent.do("check", ref=ref_in(page, "Gift"))
    assert "Ada/L/true" in agent.do("click", ref=ref_in(page, "Send"))
    assert "Outer}" in agent.do("snapshot")


def test_an_editor_that_is_a_whole_frame(agent, site):
    editor = site.page("<body title=Field>old<script>document.designMode = 'on'</script>")
    assert '="Dear Ada"' in type_into(agent, f"<iframe src={editor}></iframe>", "Dear Ada")


@pytest.mark.parametrize(
    ("typed", "held", "same"),
    [
        ("5550102030", "(555) 010-2030", True),
        ("1000", "$1,000.00", True),
        ("1000", "1.000,00 €", True),
        ("ab1 2cd", "AB1 2CD", True),
        ("1234", "12.34", False),
        ("-5", "5", False),
        ("5", "-5", False),
        ("a@b.example", "abexample", False),
        ("hello", "hell", False),
    ],
)
def test_punctuation_agrees_but_another_value_does_not(typed, held, same):
    field = {"value": held, "password": False, "kind": "text", "type": "text"}
    assert agrees(field, typed) == same


@pytest.mark.parametrize(
    ("kind", "written", "wanted"),
    [
        ("time", "12:05 am", "00:05"),
        ("time", "3pm", "15:00"),
        ("time", "9:30", "09:30"),
        ("date", " 2027/1/5 ", "2027-01-05"),
        ("date", "03/04/2027", "03/04/2027"),
    ],
)
def test_times_and_dates_as_people_write_them(kind, written, wanted):
    assert in_field_format(written, kind) == wanted
