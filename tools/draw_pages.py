"""Draws pages of random print, which photographs of nature lack and a finder mistakes for faces.

    draw_pages.py FOLDER        writes them there, and prints their paths

It needs Debian's python3-pil and fonts-dejavu-core.
"""

import random
import string
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

FONTS = Path("/usr/share/fonts/truetype/dejavu")
STYLES = ("Sans", "Sans-Bold", "SansMono", "Serif", "Serif-Bold")
LETTERS = 4 * "etaoinsr" + 2 * string.ascii_lowercase + string.ascii_uppercase + "0123456789.,()-="
SIDE = 1400


def draw_page(style: str, paper: int, ink: int) -> Image.Image:
    choices = random.Random(style)
    page = Image.new("L", (SIDE, SIDE), paper)
    top = 0
    while top < SIDE:
        font = ImageFont.truetype(str(FONTS / f"DejaVu{style}.ttf"), choices.randint(14, 48))
        spacing = round(font.size * choices.uniform(1.1, 1.8))
        for _ in range(choices.randint(2, 6)):
            words = ("".join(choices.choices(LETTERS, k=choices.randint(1, 9))) for _ in range(40))
            indent = choices.choice((0, 0, choices.randrange(SIDE // 2)))
            ImageDraw.Draw(page).text((indent, top), " ".join(words), ink, font)
            top += spacing
        top += choices.randrange(2 * spacing)
    return page


def main() -> None:
    for style in STYLES:
        path = Path(sys.argv[1]) / f"page-{style}.png"
        paper, ink = (40, 230) if style == "Sans-Bold" else (220, 30)
        draw_page(style, paper, ink).save(path)
        print(path)


if __name__ == "__main__":
    main()
