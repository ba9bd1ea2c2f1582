"""Reads the page as a user would: its tips, legends and tables, and the pixels that it paints."""

import re

from pytest import approx

CANVAS = "#timeline canvas"


def number(text):
    """The first figure in a text: seconds for a time, and from 0 to 1 for a share."""
    figure, unit = re.search(r"(-?\d[\d,]*\.?\d*)(?: (µs|ns|%|kB|MB|GB))?", text).groups()
    return float(figure.replace(",", "")) * {
        None: 1, "µs": 1e-6, "ns": 1e-9, "%": 0.01, "kB": 1e3, "MB": 1e6, "GB": 1e9}[unit]


def details(page, holder="#timeline .details"):
    assert page.each(holder, "node.hidden") == [False]
    return {"title": page.texts(f"{holder} > b")[0],
            **dict(zip(page.texts(f"{holder} dt"), page.texts(f"{holder} dd")))}


def tip_at(page, point):
    page.hover(point)
    return details(page, "#tip")


def rows_of(page, table):
    """Each as {heading: text}."""
    headings = page.texts(f"{table} th")
    return [dict(zip(headings, cells)) for cells in page.each(
        f"{table} tbody tr", "[...node.cells].map(cell => cell.textContent)")]


def choose(page, key, value):
    """A menu's list is the browser's own, and takes no input from a driver."""
    page.each(f"select[name='{key}']",
              f"(node.value = '{value}', node.dispatchEvent(new Event('change')))")


def legend_of(page, section="timeline"):
    """{label: (red, green, blue)}, of the plain colours."""
    entries = page.each(f"#{section} .legend span", """[node.textContent,
        getComputedStyle(node.firstElementChild).backgroundColor]""")
    return {label: tuple(map(int, re.findall(r"\d+", colour))) for label, colour in entries
            if colour.startswith("rgb(")}


def gutter_of(width):
    return 52 if width < 600 else 136


def spot(page, share, lane, lanes=4, height=0.85):
    """In the timeline, which has so many lanes, all in view."""
    x, y, width, full_height = page.box(CANVAS)
    pitch = min(76, 560 / lanes)
    return (x + gutter_of(width) + share * (width - gutter_of(width)),
            y + full_height - (lanes - lane - height) * pitch)


def axis_spot(page, share):
    x, y, width, _ = page.box(CANVAS)
    return x + gutter_of(width) + share * (width - gutter_of(width)), y + 30


def pixels_at(page, point, width=1, canvas=CANVAS):
    """(red, green, blue) of some pixels in a row."""
    (data,) = page.each(canvas, f"""(box => [...node.getContext("2d").getImageData(
        ({point[0]} - box.x) * node.width / box.width,
        ({point[1]} - box.y) * node.height / box.height, {width}, 1).data]
        )(node.getBoundingClientRect())""")
    return [tuple(data[at:at + 3]) for at in range(0, len(data), 4)]


def painted_shares(page):
    """{label: share} of the pixels that have a colour of the timeline's legend."""
    counts = page.each(CANVAS, f"""(left => {{
        const {{data}} = node.getContext("2d").getImageData(left, 0, node.width, node.height);
        const counts = {{}};
        for (const pixel of new Uint32Array(data.buffer)) counts[pixel] = (counts[pixel] || 0) + 1;
        return counts;
    }})({gutter_of(page.box(CANVAS)[2])})""")[0]
    painted = {label: counts.get(str(int.from_bytes([*colour, 255], "little")), 0)
               for label, colour in legend_of(page).items() if label != "enclosing events"}
    return {label: count / sum(painted.values()) for label, count in painted.items()}


def view_of(page):
    """The first and last time and rank."""
    return [float(each) for each in re.findall(r"-?[\d.]+", page.texts("#timeline output")[0])][:4]


def near(*view):
    return approx(list(view), abs=0.03)


def is_in_sight(page, section):
    (top,) = page.each(f"#{section}", "node.getBoundingClientRect().top / innerHeight")
    return abs(top) < 0.5
