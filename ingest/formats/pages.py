"""The title, main text and address of an HTML page."""

import re
import warnings

import lxml.html  # type: ignore[import-untyped]
from lxml.etree import ParserError  # type: ignore[import-untyped]

# Its downloader, which we never use, warns that SOCKS support is not installed.
with warnings.catch_warnings(action="ignore"):
    import trafilatura

_ADDRESS = '//link[@rel="canonical"]/@href | //meta[@property="og:url"]/@content'
# Browsers write this comment into the pages that they save.
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")


def extract(page: str) -> dict[str, str]:
    """Raises `ValueError` for a page that would lose text: too deep, or with undecodable bytes."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    try:
        tree = lxml.html.document_fromstring(page.encode(), parser)
    except ParserError:  # lxml's word for a page with nothing in it
        return {"title": "", "text": ""}
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise ValueError("the page nests deeper than the limit of 2,048 elements")
    titles = (tree.xpath(f"string({path})") for path in ("//title[not(ancestor::svg)]", "//h1"))
    title = next(filter(str.strip, titles), "")
    addresses = [*tree.xpath(_ADDRESS), *_SAVED_FROM.findall(page, 0, 2000)]
    text = trafilatura.extract(tree, include_comments=False) or trafilatura.html2txt(tree)
    fields = {"title": " ".join(title.split()), "text": text}
    return fields | ({"url": addresses[0].strip()} if addresses else {})
