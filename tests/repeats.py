"""Photos that show one person several times."""

from PIL import Image, ImageOps


def sheet(photos, columns):
    pictures = [each if isinstance(each, Image.Image) else Image.open(each) for each in photos]
    width, height = pictures[0].size
    made = Image.new("RGB", (columns * width, len(pictures) // columns * height))
    for place, picture in enumerate(pictures):
        made.paste(picture, (place % columns * width, place // columns * height))
    return made


def repeats_of(photos):
    """A collage, a mirror photo and a passport sheet, from six photos of one size."""
    mirrored = ImageOps.mirror(Image.open(photos[4]))
    return [sheet(photos[:4], 2), sheet([photos[4], mirrored], 2), sheet([photos[5]] * 6, 3)]
