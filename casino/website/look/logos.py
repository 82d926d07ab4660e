"""Makes the logo and the app's icons from an upload. Only its pixels are kept, never its bytes."""

import hashlib
import warnings
from io import BytesIO
from typing import IO, NamedTuple

from django.core.exceptions import ValidationError
from PIL import Image, ImageOps

from casino.models import SiteImage
from casino.site_settings import LOGO_BYTES
from casino.website.look.colours import ROOM

LONGEST_SIDE = 2048
ICON_SIZES = (192, 512)
RULE = (
    f"A PNG, JPEG or WebP of at most {LOGO_BYTES:,} bytes "
    f"and {LONGEST_SIDE} by {LONGEST_SIDE} pixels."
)
_SHOWN_SIZE = (512, 256)
_SAFE_SHARE = 0.62  # A phone may cut an icon to a circle.


class Logo(NamedTuple):
    pngs: dict[str, bytes]

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(self.pngs.values())).hexdigest()[:12]


def from_upload(upload: IO[bytes]) -> Logo:
    content = upload.read(LOGO_BYTES + 1)
    if len(content) > LOGO_BYTES:
        raise ValidationError(f"That file has more than {LOGO_BYTES:,} bytes.")
    picture = _decoded(content)
    pngs = {f"icon-{size}": _png(_icon(picture, size)) for size in ICON_SIZES}
    picture.thumbnail(_SHOWN_SIZE)
    return Logo(pngs | {"logo": _png(picture)})


def replace(logo: Logo | None) -> None:
    SiteImage.objects.all().delete()
    if logo:
        for name, png in logo.pngs.items():
            SiteImage.objects.create(name=f"{logo.digest}/{name}", png=png)


def _decoded(content: bytes) -> Image.Image:
    too_large = ValidationError(f"That picture has a side of more than {LONGEST_SIDE} pixels.")
    try:
        # Pillow only warns of a huge picture or of damaged EXIF data, and neither belongs in a log.
        with warnings.catch_warnings(action="ignore"):
            opened = Image.open(BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
            if max(opened.size) > LONGEST_SIDE:  # So far, only the header has been read.
                raise too_large
            upright = ImageOps.exif_transpose(opened)
        if upright.mode == "I;16":  # Pillow would clip these greys to white, and not scale them.
            upright = upright.point(lambda grey: grey / 257)
        picture = upright.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError):
        raise ValidationError("That file is not a whole PNG, JPEG or WebP picture.") from None
    picture.info.clear()
    return picture


def _icon(picture: Image.Image, size: int) -> Image.Image:
    scale = size * _SAFE_SHARE / max(picture.size)
    fitted = picture.resize([max(1, round(side * scale)) for side in picture.size])
    icon = Image.new("RGB", (size, size), ROOM)
    icon.paste(fitted, ((size - fitted.width) // 2, (size - fitted.height) // 2), fitted)
    return icon


def _png(picture: Image.Image) -> bytes:
    picture.save(encoded := BytesIO(), "PNG")
    return encoded.getvalue()
