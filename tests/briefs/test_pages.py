from hypothesis import given
from hypothesis import strategies as st

from bot.commands.recap_pages import PAGE_BLOCKS, PAGE_CHARS, Entry, Section, pages_of
from bot.commands.reply import Shape, block

LINES = st.lists(st.tuples(st.integers(0, 5), st.integers(1, 400)), max_size=60)


@given(LINES, LINES)
def test_every_line_is_on_one_page_under_its_title_and_the_first_has_the_outline(decided, quoted):
    titles = [block(Shape.TEXT, f"topic {number}") for number in range(6)]
    outline = [Entry([], number, title) for number, title in enumerate(titles)]
    quotes = [
        Entry([block(Shape.ITEM, str(topic) * size)], topic + 0.5, titles[topic]) for topic, size in quoted
    ]
    decisions = [Entry([block(Shape.ITEM, "d" * size)], place) for place, size in decided]
    sections = [Section("Decisions", decisions, share=2), Section("Topics", outline + quotes, outline=6)]

    pages = [[line for section in page for line in section.blocks()] for page in pages_of(sections, 0)]

    assert [line for line in pages[0] if line.shape is Shape.TEXT] == titles
    shown = sorted(line.text for page in pages for line in page if line.shape is Shape.ITEM)
    assert shown == sorted(entry.blocks[0].text for entry in decisions + quotes)
    for page in pages:
        body, title = [line for line in page if line.shape is not Shape.HEADING], "topic d"
        assert len(body) <= PAGE_BLOCKS and sum(len(line.text) for line in body) <= PAGE_CHARS
        for line in body:
            title = line.text if line.shape is Shape.TEXT else title
            assert line.text[-1] == title[-1]
