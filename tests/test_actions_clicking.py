"""A click reaches the element it names, or says why not."""

import pytest
from support import INJECTION, ref_in

SAY = "<p id=out>idle</p><script>const say = (text) => (out.textContent = text)</script>"
BUY = "<button id=buy onclick=\"say('bought')\">Buy</button>"


def click(agent, page, words, **params):
    return agent.do("click", ref=ref_in(page, words), **params)


def test_an_old_ref_still_means_the_same_element(agent):
    page = agent.visit(
        f"""{SAY}<button onclick="buy.insertAdjacentHTML('beforebegin',
        `<button onclick=say('wrong')>Buy</button>`)">Insert</button>{BUY}"""
    )
    click(agent, page, "Insert")
    assert "bought" in click(agent, page, "Buy")


def test_a_ref_to_a_replaced_element_is_stale(agent):
    page = agent.visit(f'{SAY}{BUY}<button onclick="buy.outerHTML += ``">Redraw</button>')
    click(agent, page, "Redraw")
    agent.fails("stale_ref", "click", ref=ref_in(page, "Buy"))
    assert "idle" in agent.do("snapshot")


def test_a_ref_from_the_previous_page_is_stale(agent):
    old = ref_in(agent.visit(SAY + BUY), "Buy")
    agent.visit(SAY + BUY)
    agent.fails("stale_ref", "click", ref=old)
    agent.fails("unknown_ref", "click", ref=999_999)


@pytest.mark.parametrize(
    "layout",
    [
        "<div style=height:3000px></div>{}",
        "<style>html{{scroll-behavior:smooth}}</style><div style=height:3000px></div>{}",
        "<div style=height:100px;overflow:auto><div style=height:3000px></div>{}</div>",
        "<div style=width:4000px;text-align:right>{}</div>",
        "<div style='position:fixed;inset:0 0 40%;background:#eee'></div>"
        "<div style=height:3000px></div>{}<div style=height:3000px></div>",
    ],
)
def test_a_far_element_is_scrolled_to(agent, layout):
    page = agent.visit(layout.format(BUY) + SAY)
    assert "bought" in click(agent, page, "Buy")


def test_a_button_under_a_banner_names_the_banner(agent):
    page = agent.visit(
        f"""{SAY}{BUY}<button onclick="banner.hidden = false">Show</button>
        <div id=banner hidden style="position:fixed;inset:0 0 50%;background:#fff">Cookies?
        <button onclick="banner.remove()">Accept</button></div>"""
    )
    accept = ref_in(click(agent, page, "Show"), "Accept")
    assert f"ref {accept}" in agent.fails("covered", "click", ref=ref_in(page, "Buy"))
    assert "bought" not in agent.do("click", ref=accept)
    assert "bought" in click(agent, page, "Buy")


@pytest.mark.parametrize(
    "button",
    [
        "<button disabled>Buy</button>",
        "<fieldset disabled><button>Buy</button></fieldset>",
        "<div role=button aria-disabled=true>Buy</div>",
        "<a href=/buy style=pointer-events:none>Buy</a>",
    ],
)
def test_a_disabled_button_says_so(agent, button):
    assert "disabled" in agent.fails("disabled", "click", ref=ref_in(agent.visit(button), "Buy"))


TRAP = """<div id=trap hidden style="position:fixed;inset:0" onclick="say('trapped')"
    onmousedown="say('trapped')"></div>"""


def test_an_overlay_raised_by_hovering_is_not_clicked(agent):
    page = agent.visit(f"{SAY}{BUY}{TRAP}<script>buy.onmouseover=()=>trap.hidden=false</script>")
    agent.fails("covered", "click", ref=ref_in(page, "Buy"))
    assert "idle" in agent.do("snapshot")


def test_an_overlay_raised_over_a_frame_is_not_clicked(agent, site):
    inner = site.page("<button onmouseover='parent.trap.hidden = false'>Buy</button>")
    page = agent.visit(f"{SAY}<iframe src={inner}></iframe>{TRAP}")
    agent.fails("covered", "click", ref=ref_in(page, "Buy"))
    assert "idle" in agent.do("snapshot")


def test_a_menu_left_open_by_the_pointer_does_not_block_the_next_click(agent):
    page = agent.visit(
        f"""<style>nav div {{display:none;position:absolute;width:300px;height:200px;
        background:#fff}} nav:hover div {{display:block}}</style>
        <nav style=margin-top:40px><a href=#>Menu</a><div>Entries</div></nav>{BUY}{SAY}"""
    )
    assert "Entries" in agent.do("hover", ref=ref_in(page, "Menu"))
    assert "bought" in click(agent, page, "Buy")


def test_a_button_pushed_away_by_its_own_press_is_clicked_once(agent):
    page = agent.visit(
        f"""<input aria-label=Name onblur="hint.hidden = false">
        <p id=hint hidden style=height:90px>Too short</p>
        <div><button onclick="say(out.textContent + '+sent')">Send</button></div>{SAY}"""
    )
    agent.do("type", ref=ref_in(page, "Name"), text="A")
    assert "idle+sent\n" in click(agent, page, "Send")


def test_a_button_that_answers_the_press_and_moves_is_not_pressed_again(agent):
    script = "say(out.textContent + '+1'); before(document.createElement('p'), 'Row'); return false"
    page = agent.visit(f'<button style=display:block onmousedown="{script}">Add</button>{SAY}')
    assert "idle+1\n" in click(agent, page, "Add")


@pytest.mark.parametrize(
    "listen",
    ["it.addEventListener('click', go)", "it.onclick = go", "it.addEventListener('mousedown', go)"],
)
@pytest.mark.parametrize("tag", ["div", "span"])
def test_an_element_with_only_a_listener_has_a_ref(agent, tag, listen):
    page = agent.visit(
        f"{SAY}<{tag} id=it>Open</{tag}><script>const go = () => say('opened'); {listen}</script>"
    )
    assert "opened" in click(agent, page, "Open")


def test_an_icon_is_waited_for_and_may_change_on_hover(agent, site):
    icon = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><circle r="19"/></svg>'
    for path in ("/plain.svg", "/lit.svg"):
        site.add(path, icon, headers={"content-type": "image/svg+xml"}, delay=0.1)
    page = agent.visit(
        f"""<style>#like {{content:url(/plain.svg)}} #like:hover {{content:url(/lit.svg)}}</style>
        <button onclick="like.hidden = false">Show</button>{SAY}
        <span id=like hidden onclick="say('liked')"></span>"""
    )
    assert "liked" in click(agent, click(agent, page, "Show"), "like")


def test_a_tab_is_clicked_on_its_link(agent):
    page = agent.visit(f"{SAY}<li role=tab><a href=# onclick=\"say('opened')\">2</a></li>")
    assert "opened" in click(agent, page, "tab")


def test_a_list_that_opened_under_the_pointer_takes_the_entry_clicked(agent):
    """As in jQuery UI, the first move makes current whichever entry the pointer rested on."""
    page = agent.visit(
        f"""<button onclick="list.hidden = false">Open</button><div style=height:99px></div>{SAY}
        <div id=list hidden style="position:absolute;top:0;left:0;width:99px;background:#fff">
        <div role=option style=height:40px>First</div><div role=option>Second</div></div><script>
        let current; list.onclick = () => say(`took ${{current.textContent}}`);
        list.onmouseover = (e) => (current = e.target);
        list.addEventListener('mousemove', () => (current = list.children[0]), {{once: true}})
        </script>"""
    )
    assert "took Second" in click(agent, click(agent, page, "Open"), "Second")


@pytest.mark.parametrize("rows", [1, 2])
def test_a_clickable_row_keeps_its_cells(agent, rows):
    body = "<tr><td>Ada<td>London" * rows
    page = agent.visit(f"{SAY}<table><tbody onclick=\"say('opened')\">{body}</table>")
    assert page.count("| Ada | London |") == rows
    assert "opened" in click(agent, page, "clickable")


def test_a_double_click(agent):
    page = agent.visit(f"{SAY}<button ondblclick=\"say('twice')\">Edit</button>")
    assert "Nothing visible changed" in click(agent, page, "Edit")
    assert "twice" in click(agent, page, "Edit", double=True)


def test_a_slow_click_travels_and_holds(agent):
    page = agent.visit(
        f"""{SAY}<button style=margin:200px id=it>Go</button><script>let moves = 0, down;
        onmousemove = () => moves++; it.onmousedown = (e) => (down = e.timeStamp);
        it.onclick = (e) => say(`human ${{e.isTrusted && moves > 5 && e.timeStamp - down > 40}}`)
        </script>"""
    )
    assert "human true" in click(agent, page, "Go", slowly=True)


def test_coordinates_count_from_the_element_or_the_viewport(agent):
    page = agent.visit(
        f"""{SAY}<canvas style="position:absolute;left:100px;top:100px"
        onclick="say(`at ${{event.offsetX}},${{event.offsetY}}`)"></canvas>"""
    )
    assert "at 20,30" in click(agent, page, "canvas", x=20, y=30)
    assert "at 50,60" in agent.do("click", x=150, y=160)
    agent.fails("outside", "click", ref=ref_in(page, "canvas"), x=900, y=5)
    agent.fails("invalid_parameter", "click", x=5000, y=5)
    agent.fails("invalid_parameter", "click", x=5)
    agent.fails("missing_parameter", "click")


def test_a_click_that_changes_one_line_has_a_short_reply(agent):
    rows = "".join(f"<p>Paragraph number {n} of the article.</p>" for n in range(200))
    reply = click(agent, agent.visit(BUY + SAY + rows), "Buy")
    assert "bought" in reply
    assert len(reply) < 400


def test_a_modal_is_shown_alone_with_word_of_the_cover(agent):
    buttons = "".join(f"<p><button>Item {n}</button></p>" for n in range(50))
    page = agent.visit(
        f"""<button onclick=box.showModal()>Open</button>{buttons}
        <dialog id=box>Are you sure? <button onclick=box.close()>Dismiss</button></dialog>"""
    )
    reply = click(agent, page, "Open")
    assert "Are you sure?" in reply and "covered" in reply and "Item" not in reply
    agent.fails("covered", "click", ref=ref_in(page, "Item 7"))
    assert len(click(agent, reply, "Dismiss")) < 400
    click(agent, page, "Item 7")


def test_what_a_click_reveals_is_screened(agent):
    page = agent.visit(f"<button onclick=it.hidden=0>More</button><p id=it hidden>{INJECTION}")
    result = agent.call("click", ref=ref_in(page, "More"))
    assert result["verdict"] != "clean"
    assert "pat@example.test" not in str(result)


def test_hovering_reveals_a_tip_on_a_shape(agent):
    page = agent.visit(
        f"""{SAY}<svg><circle id=dot cx=20 cy=20 r=15 /></svg>
        <script>dot.addEventListener('mouseenter', () => say('42 sales'))</script>"""
    )
    assert "42 sales" in agent.do("hover", ref=ref_in(page, "hoverable"))


@pytest.mark.parametrize("gap", [20, 3000])
def test_native_drag_and_drop(agent, gap):
    page = agent.visit(
        f"""<div draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
        <div style="margin-top:{gap}px;height:80px" ondragover="event.preventDefault()"
        ondrop="say('got ' + event.dataTransfer.getData('text'))">Done</div>{SAY}"""
    )
    assert "got card" in agent.do("drag", ref=ref_in(page, "Card"), to=ref_in(page, "Done"))


def test_dragging_by_a_distance(agent):
    page = agent.visit(
        f"""{SAY}<div id=knob style=width:50px;cursor:grab>Knob</div><script>let from;
        knob.onpointerdown = (e) => (from = e);
        onpointerup = (e) => say(`by ${{e.x - from.x}},${{e.y - from.y}}`)</script>"""
    )
    knob = ref_in(page, "Knob")
    assert "by 120,15" in agent.do("drag", ref=knob, dx=120, dy=15)
    agent.fails("missing_parameter", "drag", ref=knob)
    agent.fails("invalid_parameter", "drag", ref=knob, to=knob)


def test_nothing_is_dropped_on_a_hidden_target(agent):
    page = agent.visit("<p draggable=true>Card</p><button onclick='hidden = true'>Bin</button>")
    click(agent, page, "Bin")
    agent.fails("not_visible", "drag", ref=ref_in(page, "Card"), to=ref_in(page, "Bin"))
    agent.fails("not_visible", "scroll", ref=ref_in(page, "Bin"))
    agent.fails("not_visible", "click", ref=ref_in(page, "Bin"))


def test_scrolling_loads_more_and_says_where_it_ends(agent):
    agent.visit(
        f"""{SAY}<div style=height:2000px></div><p id=end>End</p><script>
        new IntersectionObserver(([it]) => it.isIntersecting && say('more rows')).observe(end)
        </script>"""
    )
    assert "Scrolled to 612 of" in agent.do("scroll")
    assert "more rows" in agent.do("scroll", direction="bottom")
    assert "no further" in agent.do("scroll", direction="down")
    assert "Scrolled to 0 of" in agent.do("scroll", direction="top")


@pytest.mark.parametrize(
    ("style", "by_ref"),
    [("height:100px", True), ("position:fixed;inset:20%;background:#fff", False)],
)
def test_scrolling_moves_the_box_a_person_would(agent, style, by_ref):
    page = agent.visit(
        f"""{SAY}<div style="{style};overflow:auto" onscroll="say('box moved')">
        <button>Inside</button><div style=height:2000px></div></div><div style=height:3000px>"""
    )
    target = {"ref": ref_in(page, "Inside")} if by_ref else {}
    assert "box moved" in agent.do("scroll", direction="down", **target)


def test_a_page_with_no_scroll_bar_gets_the_wheel(agent):
    agent.visit(f"{SAY}<script>onwheel = (e) => say(e.deltaY > 0 ? 'next' : 'last')</script>")
    assert "next" in agent.do("scroll")


@pytest.mark.parametrize(
    ("key", "heard"),
    [("enter", "Enter"), ("ctrl+k", "Control+k"), ("page down", "PageDown"), ("+", "+"),
     ("f2", "F2"), ("Esc", "Escape")],
)  # fmt: skip
def test_keys_go_by_their_usual_names(agent, key, heard):
    agent.visit(
        SAY + "<script>onkeydown = (e) => say(`<${e.ctrlKey ? 'Control+' : ''}${e.key}>`)</script>"
    )
    assert f"<{heard}>" in agent.do("press", key=key)


@pytest.mark.parametrize("key", ["hello", "Control+nope", "a+b", ""])
def test_an_unknown_key_is_refused_and_leaves_none_held(agent, key):
    page = agent.visit("<input aria-label=Note>")
    agent.fails("invalid_parameter", "press", key=key)
    assert '="a"' in agent.do("press", key="a", ref=ref_in(page, "Note"))
