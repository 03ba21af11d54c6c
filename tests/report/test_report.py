from dataclasses import replace

import newsprism

HOSTILE = "<img src=x onerror=\"document.title='owned'\"></script>"


def test_the_stories_page(open_page, examples, tmp_path):
    hostile = replace(examples["chess-pl"], title=HOSTILE, source=HOSTILE, url="javascript:alert(1)")
    hostile = replace(hostile, lang="qu")
    newsprism.write_html(newsprism.stories((examples | {"chess-pl": hostile}).values()), tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    assert page.inner_text("h1") == "36 articles in 15 stories"
    assert "Quechua" in page.inner_text(".notice")
    assert HOSTILE in page.inner_text("main")
    assert page.locator("img, a").count() == 0
    assert page.locator("bdi[lang=ar]").first.evaluate("node => getComputedStyle(node).direction") == "rtl"

    assert not page.get_by_text("214 saved").is_visible()
    page.get_by_text("2 copies of this text").click()
    assert page.get_by_text("214 saved").is_visible()
    page.fill("#filter", "dundee")
    assert page.locator("article:visible").count() == 2


def test_the_comparison_page_shows_both_texts_whole(open_page, examples, tmp_path):
    a, b = (
        examples["ferry-ar"],
        replace(examples["ferry-zh"], text="😀" + examples["ferry-zh"].text + HOSTILE),
    )
    comparison = newsprism.compare(a, b)
    newsprism.write_html(comparison, tmp_path / "a.html")
    page = open_page(tmp_path / "a.html")
    assert page.locator("mark").count() == 2 * len(comparison.matches) > 0
    assert page.locator(".scores tr").count() == 7
    page.evaluate("document.querySelectorAll('.partner').forEach(node => node.remove())")
    assert page.locator(".text").all_text_contents() == [a.text, b.text]
