"""read_page.py PAGE: its text, a block to a line. It fails on anything but plain, closed markup."""

import sys
from html.parser import HTMLParser

BLOCKS = {"p", "h1", "h2", "h3", "div", "tr", "dt", "figcaption", "summary"}
TAGS = BLOCKS | set("html meta title style header main section article span code b i a dl dd table "
                    "thead tbody th td figure details".split())
ATTRIBUTES = set("lang charset name content http-equiv class style id href colspan open".split())


class Reader(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag in TAGS, tag
        for name, value in attributes:
            assert name in ATTRIBUTES and (name != "href" or value.startswith("#")), (name, value)
        print("\n" if tag in BLOCKS else " ", end="")

    def handle_data(self, data):
        if self.lasttag != "style":
            print(data.replace("\n", " "), end="")


Reader().feed(open(sys.argv[1], encoding="utf-8", errors="replace").read())
